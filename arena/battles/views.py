"""The lead's pages for battles, and the lineage as a judge sees it."""

from collections import defaultdict
from typing import Any

from django.db.models import Count, Min
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from annotation import progress
from arena import sight
from arena.battles import pairs
from arena.battles.cautions import NO_NEED_TO_FINISH, self_naming
from arena.battles.forms import JudgeForm
from arena.battles.kind import shown_of
from arena.battles.runs import judging_runs, page_url, start_judging
from arena.battles.votes import counted_votes, votes_on
from arena.models.battles import Battle
from genomes import labels
from genomes.models import Lineage
from genomes.sight import show_genomes
from ideagene.errors import Refusal
from ideagene.llm import config, runs
from ideagene.llm.failures import Cause
from ideagene.llm.progress import progress_of_all, with_states
from ideagene.models import Member, ModelUnit, Role
from ideagene.projects import access
from ideagene.web.editor import marked
from ideagene.web.forms import refusals_shown_in, status_of
from ideagene.web.requests import is_fragment, page_of, whole_number

RUNS_A_PAGE = 10
CAMPAIGNS_LISTED = 20


@require_http_methods(["GET", "HEAD", "POST"])
def battles(request: HttpRequest, slug: str) -> HttpResponse:
    admin = access.member_of(request, slug, Role.ADMIN)
    if request.method != "POST" and is_fragment(request):
        return render(request, "arena/battles/page.html#runs", _runs(request, admin))
    try:
        models, problem = config.models(), ""
    except Refusal as refusal:
        models, problem = [], str(refusal)
    form = JudgeForm(request.POST if request.method == "POST" else None, models)
    if form.is_valid():
        with refusals_shown_in(form):
            return redirect(page_url(start_judging(project=admin.project, by=admin, **form.cleaned_data)))
    sizes = pairs.pairs_by_question(admin.project)
    campaigns = progress.with_totals(admin.project.campaigns.filter(kind=sight.BATTLE)).order_by("-pk")
    answers = dict(
        counted_votes().filter(campaign__project=admin.project).values_list("campaign").annotate(Count("pk"))
    )
    context = {
        "pairs": sum(sizes.values()),
        "questions": len(sizes),
        "self_naming": self_naming(admin.project.questions.all()),
        "advice": NO_NEED_TO_FINISH,
        "campaigns": [(campaign, answers.get(campaign.pk, 0)) for campaign in campaigns[:CAMPAIGNS_LISTED]],
        "form": form,
        "has_model": bool(models),
        "problem": problem,
    }
    return render(request, "arena/battles/page.html", context | _runs(request, admin), status=status_of(form))


def _runs(request: HttpRequest, admin: Member) -> dict[str, Any]:
    page = page_of(request, judging_runs().filter(project=admin.project).order_by("-pk"), RUNS_A_PAGE)
    failed = with_states(ModelUnit.objects.filter(run__in=list(page))).filter(state="failed")
    failures = defaultdict(list)
    for run, cause, number, message in failed.values_list("run", "cause").annotate(Count("pk"), Min("job__error")):
        failures[run].append((Cause(cause or Cause.OTHER).label, number, message))
    rows = [(run, so_far, failures[run.pk]) for run, so_far in zip(page, progress_of_all(list(page)), strict=True)]
    return {"page": page, "rows": rows, "is_running": any(so_far.state == "running" for _, so_far, _ in rows)}


@require_POST
def steer_run(request: HttpRequest, model_run_id: int) -> HttpResponse:
    run, admin = access.load(request, judging_runs(), model_run_id, Role.ADMIN)
    if "cancel" in request.POST:
        runs.cancel_run(run=run, by=admin)
    else:
        runs.retry_run(run=run, budget=whole_number(request.POST.get("budget")) or 0, by=admin)
    return redirect(page_url(run))


@require_safe
def battle(request: HttpRequest, battle_id: int) -> HttpResponse:
    """The two texts, and for someone who is not blind their systems and every vote."""
    battle, admin = access.load(request, Battle.objects.all(), battle_id, Role.ADMIN, via="left__question__project")
    context = shown_of(battle.pk) | {"number": battle.pk}
    proposals = {}
    if asked := sight.questions_in_sight(admin).filter(pk=context["question"].pk):
        sight.record_sight(admin, [context["question"].pk])
        names = dict(admin.project.members.values_list("pk", "user__username"))
        votes = [vote for vote in votes_on(asked) if vote.pair == battle.pk]
        context["votes"] = [(vote.judge if vote.is_model else names[int(vote.judge)], vote) for vote in votes]
        proposals = {"left": battle.left, "right": battle.right}
    sides = [(side, text, proposals.get(side)) for side, text in context["sides"]]
    return render(request, "arena/battles/battle.html", context | {"sides": sides, "is_blind": not proposals})


@require_safe
def outline(request: HttpRequest, lineage_id: int) -> HttpResponse:
    lineage, member = access.load(request, Lineage.objects.all(), lineage_id)
    nodes = list(lineage.nodes.select_related("paper"))
    genomes = show_genomes(member, (node.genome_id for node in nodes))
    diffs = {diff.step_id: diff for diff in reversed(labels.show_diffs(member, lineage=lineage))}
    steps = list(lineage.steps.prefetch_related("sources__paper").order_by("pk"))
    papers = [
        (node, [(step, diffs.get(step.pk)) for step in steps if step.target_id == node.pk], genomes.get(node.genome_id))
        for node in nodes
    ]
    in_sight = labels.steps_in_sight(member).filter(lineage=lineage).count()
    has_hidden = in_sight < len(steps) or any(genome is None for _, _, genome in papers)
    return marked(render(request, "arena/battles/outline.html", {"papers": papers, "has_hidden": has_hidden}))
