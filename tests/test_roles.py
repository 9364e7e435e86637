"""Every route, by every method, for every role. A route that is not listed here must be for admins alone."""

import re

import pytest
from django.db import connection

from ideagene.models import Role
from ideagene.projects.creation import create_project
from ideation.paper_drafts.edits import add_draft
from tests.support.canaries import Scene, read_by_model
from tests.support.offers import offered_in_vain
from tests.support.routes import routes, visit, walk
from tests.test_blinding import canaries_in, client_of

EVERYONE = "annotator adjudicator curator viewer admin"
# Who gets through, by method and route.
TABLE = {
    ("GET", EVERYONE): """
        account api-entities api-guidelines api-ideas api-leaderboard api-paper api-paper-genomes api-papers api-pes
        api-pes-scores api-project api-projects api-proposals api-question api-questions api-reference api-schema
        api-systems arena arena-board arena-board-file arena-pes arena-pes-scores change-password citing-passages
        entities guideline healthz home ideas lineage lineage-outline lineages link paper paper-text papers pdf-file
        pdf-page project question sign-in step text-citations
        api-own-flags api-paper-picture api-paper-references own-flags paper-other-texts paper-picture paper-titles
        account-mail forgotten-password mail-off
        provider-callback manual manual-file
        api-paper-texts own-work script-catalog
        announcement-banner announcements api-announcements api-casebook api-rulings casebook rulings
        api-atlas-gene api-atlas-lineage atlas-gene atlas-gene-file atlas-lineage atlas-lineage-file
        api-atlas-crossed api-atlas-longest api-atlas-open api-atlas-search atlas
        api-own-consent api-own-pay api-profile own-consent own-pay profile
        api-paper-draft api-paper-drafts paper-draft-text paper-drafts
    """,
    ("POST", EVERYONE): """
        account api-leaderboard-file api-projects arena-board-file change-password home link revoke-token
        account-mail forgotten-password mail-off
        set-language sign-in switch-role
        identity-connect identity-disconnect provider-sign-in
        announcement-banner
        api-own-consent own-consent own-consent-withdraw profile
        paper-draft-delete
    """,
    ("GET", "annotator adjudicator curator admin"): """
        api-paper-draft-parents paper-draft paper-draft-edit paper-draft-parents
        api-paper-draft-reading paper-draft-reading
    """,
    ("POST", "annotator adjudicator curator admin"): """
        guideline-look
        api-paper-drafts paper-draft-edit paper-draft-parents paper-drafts
        api-paper-draft-reading-cancel paper-draft-reading-cancel paper-draft-reading-discard
    """,
    ("GET", "annotator adjudicator admin"): "api-flag-comments flag-page pilot",
    ("POST", "annotator adjudicator admin"): "api-flag-comments flag-page",
    # Only they have written comments.
    ("GET", "annotator admin"): "comment",
    ("POST", "annotator admin"): "api-comment api-comment-retract comment",
    ("GET", "curator admin"): """
        api-corrections api-draft-run api-draft-runs api-duplicates api-genome-offers api-imports api-job api-jobs
        api-lineage api-lineage-candidates api-lineages api-models api-screening api-screening-counts correction
        corrections draft-run drafts duplicates genome-edit genome-newer-text genome-use-draft import-preview
        import-undo job jobs lineage-change lineage-edit lineage-new lineage-progress lineage-search paper-add
        paper-choices paper-edit paper-lookup paper-merge papers-archive papers-delete papers-unarchive reference-edit
        screening screening-export screening-reword text-attach text-remove texts-fetch upload
        lineage-choices paper-draft-join
    """,
    ("POST", "curator admin"): """
        api-correction-take-back api-draft-run-cancel api-draft-run-retry api-draft-runs api-duplicates
        api-genome-newer-text api-genome-use-draft api-import-undo api-imports api-job-cancel api-job-retry
        api-lineage-add api-lineage-decide api-lineage-gather api-lineage-link api-lineage-order api-lineage-remove
        api-lineage-reverse api-lineage-unlink api-lineages api-paper-add api-paper-genomes api-paper-lookup
        api-paper-merge api-paper-texts api-papers-archive api-papers-delete api-papers-unarchive api-reference-add
        api-screening api-screening-reword api-screening-undo api-texts-fetch correction draft-run-cancel
        draft-run-retry drafts duplicates genome-begin genome-edit genome-newer-text genome-use genome-use-draft
        import-preview import-undo job-cancel job-retry lineage-add lineage-add-reference lineage-change lineage-decide
        lineage-delete lineage-describe lineage-gather lineage-link lineage-new lineage-order lineage-remove
        lineage-reverse lineage-unlink paper-add paper-choices paper-edit paper-lookup paper-merge papers-archive
        papers-delete papers-unarchive reference-add reference-edit screening-decide screening-reword screening-undo
        lineage-choices text-attach text-remove texts-fetch upload
        api-paper-draft-join paper-draft-join api-paper-draft-reading paper-draft-reading
    """,
    ("GET", "viewer admin"): """
        api-campaign api-exam api-exams api-items api-open-campaign api-rating-report api-release api-release-compare
        api-release-download api-releases campaign campaign-agreement campaigns exam exam-report-part exams items
        api-overview ratings release release-compare release-download releases
        api-release-manuscript release-manuscript
    """,
    ("GET", "annotator"): "assignment assignment-flags feedback queue",
    ("POST", "annotator"): """
        api-answer api-flag api-next api-skip assignment-answer assignment-draft assignment-flag assignment-skip
        assignment-time next-assignment
    """,
    ("GET", "adjudicator"): "conflict conflict-flags conflicts",
    ("POST", "adjudicator"): """
        api-next-conflict api-ruling conflict-draft conflict-flag conflict-ruling conflict-skip conflict-time
        api-conflict-flag next-conflict
    """,
    # Only they have sent flags.
    ("POST", "annotator adjudicator"): "api-flag-retract flag-retract",
    # The annotator could still be asked about these.
    ("GET", "adjudicator viewer admin"): """
        api-idea api-idea-markdown api-proposal api-proposal-pes idea idea-markdown proposal system
    """,
    ("GET", "adjudicator admin"): "api-discussion case pilot-item",
    ("POST", "adjudicator admin"): "api-case-remove api-case-save api-discussion case pilot-item",
}
# Such a refusal is the same for each of a route's things.
LACKS_THE_ROLE = re.compile("This needs the [a-z ]+ role|a viewer changes nothing")
# What a viewer is shown of the scene's secrets: gold, imported and drafted labels, and the arena's results.
RESULTS = """
    checked-gold drafted-diff drafted-gene gold imported north north-model origin pes-reason rated-model renamed ruling
    asked-limitation idea-limitation south twin-answer written-gene
"""
# A release is what the project publishes, with its answers under pseudonyms.
DOWNLOADS = {"release-download", "api-release-download"}
# These change only what is the person's own.
PERSONAL = {"api-own-consent", "identity-disconnect", "link", "own-consent", "own-consent-withdraw", "revoke-token"}
WRITE = re.compile(r'^(?:INSERT (?:OR IGNORE )?INTO|UPDATE|DELETE FROM) "?(\w+)')
ANNOTATORS = re.compile(r"\b(ann|bob|cat)\b")


def gets_through(client, route, method, paths, values):
    """Whether any of the route's things is open to them. None if the route has no such method."""
    for path in reversed(paths):
        reply = visit(client, route, method, path, values)
        assert reply.status < 500, path
        if reply.status not in (403, 404):
            return None if reply.status == 405 else True
        if LACKS_THE_ROLE.search(reply.text):
            break
    return False


@pytest.mark.slow
@pytest.mark.laptop_only
def test_each_role_reaches_its_own_routes_and_no_other(db, settings):
    scene = Scene("annotator")
    members = {"annotator": scene.viewer, "adjudicator": scene.lab.judge, "admin": scene.lab.lead}
    members = {role: members.get(role) or scene.lab.member(f"Only {role}", role) for role in Role.values}
    clients = {role: client_of(member) for role, member in members.items()}
    create_project(name="Sample project", is_demo=True)
    for role, member in members.items():
        member.user.identities.create(issuer="https://other.example", subject=role)
        read_by_model(add_draft(author=member, text="Their own draft.")[0])
    found = {}

    for route in (each for each in routes() if each.name != "sign-out"):
        paths, values = route.paths(scene.project), route.required(scene.project)
        settings.DEMO = route.name == "switch-role"
        for method in ("GET", "POST"):
            passed = {role: gets_through(client, route, method, paths, values) for role, client in clients.items()}
            if None not in passed.values() and (roles := " ".join(filter(passed.get, passed))) != "admin":
                found.setdefault((method, roles), set()).add(route.name)

    assert found == {key: set(names.split()) for key, names in TABLE.items()}


def names_open_to(role):
    return {name for (_, roles), listed in TABLE.items() if role in roles.split() for name in listed.split()}


def routes_of(role):
    """The routes of a project that the role reaches by some method. The test above shows that it reaches no other."""
    names = names_open_to(role)
    return {route.name for route in routes() if route.parameters and route.name in names}


@pytest.mark.slow
@pytest.mark.laptop_only
def test_a_curator_and_a_viewer_get_no_answer_no_name_and_no_button_in_vain_and_a_viewer_writes_nothing(db):
    """One walk each shows all of that, since walks are costly. Those who also annotate are in `test_blinding.py`."""
    scene, written = Scene("annotator"), set()
    members = {role: scene.lab.member(f"Only {role}", role) for role in ("curator", "viewer")}
    clients = {role: client_of(member) for role, member in members.items()}
    add_draft(author=members["curator"], text="A draft about Paper 2.")

    def note_writes(execute, sql, *more):
        written.update(WRITE.findall(sql))
        return execute(sql, *more)

    visits = {"curator": list(walk(clients["curator"], scene.project, methods=["GET"], only=routes_of("curator")))}
    with connection.execute_wrapper(note_writes):
        only = routes_of("viewer") - DOWNLOADS - PERSONAL
        visits["viewer"] = list(walk(clients["viewer"], scene.project, only=only))

    # What they saw is recorded, in case they are given another role.
    assert written - {"ideagene_apitoken"} == {"annotation_announcementlook", "genomes_sighting"}
    assert {role: set(canaries_in(seen)) for role, seen in visits.items()} == {
        "curator": set(),
        "viewer": {f"CANARY-{name}" for name in RESULTS.split()},
    }
    for role, seen in visits.items():
        assert [each.request for each in seen if each.status >= 500 or ANNOTATORS.search(each.text)] == [], role
        assert offered_in_vain(clients[role], seen) == {}, role


@pytest.mark.slow
@pytest.mark.server_only
def test_every_route_works_on_postgresql(db):
    """A query can be valid on one database alone. The viewer's queries are the fullest, since they are blind."""
    scene = Scene("annotator", "adjudicator", "admin")
    clients = [client_of(member) for member in (scene.viewer, scene.lab.judge, scene.lab.lead)]
    closed = set()

    for route in routes():
        paths, values = route.paths(scene.project), route.required(scene.project)
        for method in ("GET", "POST"):
            if all(gets_through(client, route, method, paths, values) is False for client in clients):
                closed.add(route.name)

    assert closed == {"switch-role"}  # It needs the demo.
