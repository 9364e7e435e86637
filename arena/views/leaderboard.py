"""The leaderboard's page, its downloads, and the board of an uploaded file."""

from dataclasses import replace
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext
from django.views.decorators.http import require_http_methods, require_safe

from arena.forms import VoteFileForm, VoteFilterForm, make_filter_form
from arena.leaderboard.ballots import as_csv
from arena.leaderboard.reports import BOARD
from arena.leaderboard.selection import export_ballots
from ideagene.access import member_of
from ideagene.charts.tables import ReportTable
from ideagene.files.archives import write_zip
from ideagene.forms import refusals_shown_in, status_of
from ideagene.language import in_english
from ideagene.web.http import CSV_TYPE, download, download_table

# The long tables are cut to this on a page. Their CSV is whole.
ROWS_SHOWN = {"wins": 200, "partings": 20}


@require_safe
def show_board(request: HttpRequest, slug: str) -> HttpResponse:
    from arena.leaderboard.tables import report_tables

    member, form = member_of(request, slug), VoteFilterForm(request.GET)
    choice, key = form.choice(), request.GET.get("exhibit")
    if key == "votes":
        return download(f"{slug}-votes.csv", as_csv(export_ballots(member, choice)), CSV_TYPE)
    bootstrap = form.cleaned_data["bootstrap"]
    if key:
        board = BOARD.current_for(member, bootstrap=bootstrap, **vars(choice)).board
        return download_table(request, report_tables(board), f"{slug}-{board.label}")
    state = BOARD.state_for(member, bootstrap=bootstrap, **vars(choice))
    context: dict[str, Any] = {"state": state}
    if visible := state.data:
        context |= {
            "form": make_filter_form(visible.ballots, visible.board.selection.choice, bootstrap=bootstrap),
            "download": f"{request.path}?{request.GET.urlencode()}",
            "has_votes": visible.has_votes,
            "withheld": visible.withheld,
            "board": visible.board,
            "tables": [_shorten_table(table) for table in report_tables(visible.board)],
        }
    return render(request, "arena/leaderboard/page.html", context)


@require_http_methods(["GET", "POST"])
def rank_file(request: HttpRequest, slug: str) -> HttpResponse:
    from arena.leaderboard.tables import export_files, report_tables

    member_of(request, slug, is_personal=True)
    form = VoteFileForm(request.POST, request.FILES) if request.method == "POST" else VoteFileForm()
    context: dict[str, Any] = {"form": form}
    if form.is_valid():
        with refusals_shown_in(form):
            board, warnings = form.board()
            if "save" in request.POST:
                with in_english():
                    return download("leaderboard.zip", write_zip(export_files(board)), "application/zip")
            tables = [_shorten_table(table) for table in report_tables(board)]
            context |= {"board": board, "tables": tables, "file_warnings": warnings}
    return render(request, "arena/leaderboard/file.html", context, status=status_of(form))


def _shorten_table(table: ReportTable) -> ReportTable:
    most = ROWS_SHOWN.get(table.key, len(table.rows))
    more = (
        (
            " "
            + gettext("The table shows %(most)s of the %(number)s rows in the CSV.")
            % {"most": most, "number": f"{len(table.rows):,}"}
        )
        if most < len(table.rows)
        else ""
    )
    return replace(table, rows=table.rows[:most], help=table.help + more)
