"""The admin's pages for battles, and the outline of a lineage that a judge can open beside a battle."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_safe

from annotation.campaigns import progress
from arena import blinding
from arena.access import load_battle
from arena.battles import pairs
from arena.battles.kind import NO_NEED_TO_FINISH, self_naming_warnings
from arena.battles.runs import JUDGING, start_judging
from arena.battles.votes import reveal_battle
from arena.forms import JudgeForm
from genomes.blinding import hidden_steps, show_diffs, show_genomes
from genomes.lineages.drawing import PAPERS_A_PART
from genomes.models import Lineage
from ideagene import access
from ideagene.forms import status_of
from ideagene.models import Role
from ideagene.views.runs import RunPages, run_list_context, start_or_estimate
from ideagene.web.editor import mark_for_editor
from ideagene.web.http import paginate

CAMPAIGNS_LISTED = 20

RUN_PAGES = RunPages(JUDGING, "arena/battles/run.html", shows_tokens=True)


@require_http_methods(["GET", "HEAD", "POST"])
def overview(request: HttpRequest, slug: str) -> HttpResponse:
    admin = access.member_of(request, slug, Role.ADMIN)
    form = JudgeForm(request.POST if request.method == "POST" else None)
    if response := start_or_estimate(
        request,
        form,
        lambda: start_judging(project=admin.project, by=admin, **form.cleaned_data),
        then=lambda run: redirect(JUDGING.url(run)),
    ):
        return response
    sizes = pairs.count_pairs(admin.project)
    campaigns = progress.with_totals(admin.project.campaigns.filter(kind=blinding.BATTLE), admin).order_by("-pk")
    context = run_list_context(request, JUDGING, admin.project) | {
        "pairs": sum(sizes.values()),
        "questions": len(sizes),
        "self_naming": self_naming_warnings(admin.project.questions.all()),
        "advice": NO_NEED_TO_FINISH,
        "campaigns": campaigns[:CAMPAIGNS_LISTED],
        "form": form,
    }
    return render(request, "arena/battles/page.html", context, status=status_of(form))


@require_safe
def show_battle(request: HttpRequest, battle_id: int) -> HttpResponse:
    battle, admin = load_battle(request, battle_id)
    shown, revealed = pairs.load_blind_battle(battle.pk), reveal_battle(battle, admin)
    sides = [(side, text, revealed.proposals.get(side)) for side, text in shown["sides"]]
    context = {"number": battle.pk, "sides": sides, "votes": revealed.votes, "is_blind": not revealed.proposals}
    return render(request, "arena/battles/battle.html", shown | context)


@require_safe
def lineage_outline(request: HttpRequest, lineage_id: int) -> HttpResponse:
    """A part of the lineage. Each part fetches the next when its end is scrolled to."""
    lineage, member = access.load(request, Lineage.objects.all(), lineage_id)
    page = paginate(request, lineage.nodes.select_related("paper").order_by("position", "pk"), PAPERS_A_PART)
    nodes = list(page)
    genomes = show_genomes(member, (node.genome_id for node in nodes))
    steps = list(lineage.steps.filter(target__in=nodes).prefetch_related("sources__paper").order_by("pk"))
    ids = [step.pk for step in steps]
    diffs = {diff.step_id: diff for diff in reversed(show_diffs(member, pk__in=ids))}
    papers = [
        (node, [(step, diffs.get(step.pk)) for step in steps if step.target_id == node.pk], genomes.get(node.genome_id))
        for node in nodes
    ]
    has_hidden = bool(hidden_steps(member, ids)) or any(genome is None for _, _, genome in papers)
    context = {"page": page, "papers": papers, "has_hidden": has_hidden}
    return mark_for_editor(render(request, "arena/battles/outline.html", context))
