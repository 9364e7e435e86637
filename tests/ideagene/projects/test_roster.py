"""Inviting a table of people, by command, page and route."""

import csv
import io

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from openpyxl import Workbook

from ideagene.errors import Refusal
from ideagene.models import Event, Link, Mail, Member, User
from ideagene.projects import membership
from ideagene.projects.roster_files import read_roster
from tests.support.commands import as_json, printed
from tests.support.lab import PASSWORD, Lab, signed_in, with_token
from tests.support.mail import give_addresses

TABLE = "name,email,role\nDan Müller,dan@lab.example,annotator\nEve,eve@lab.example,adjudicator admin\nFay,,viewer\n"
PEOPLE = [
    ("Dan Müller", "dan@lab.example", ["annotator"]),
    ("Eve", "eve@lab.example", ["adjudicator", "admin"]),
    ("Fay", "", ["viewer"]),
]
PAGE = "/p/lab/people/roster/"


@pytest.fixture
def roster(tmp_path):
    def run(text, *options, how=as_json):
        (path := tmp_path / "people.csv").write_text(text, encoding="utf-8")
        return how("roster", "lab", path, *options)

    return run


def read(content, **options):
    found = read_roster(content.encode() if isinstance(content, str) else content, **options)
    assert found.faults == []
    return [(person.name, person.email, person.roles) for person in found.people]


def workbook():
    book, file = Workbook(), io.BytesIO()
    for row in [["Our study"], [], *csv.reader(TABLE.splitlines())]:
        book.active.append(row)
    book.save(file)
    return file.getvalue()


def everything():
    return [list(model.objects.order_by("pk").values()) for model in (User, Member, Link, Event, Mail)]


@pytest.mark.parametrize(
    "content",
    [
        TABLE.replace(",", ";").encode("cp1252"),
        TABLE.replace(",", "\t").encode("utf-16"),
        TABLE.replace("name,email,role", "姓名,邮箱,角色").replace("annotator", "标注员").encode("utf-8-sig"),
        workbook,
        "Notes,Role(s),E-mail address,Surname,First name\n"
        ",Annotators,Dan Müller <dan@LAB.example>;,Müller,Dan\n\n"
        ',"Administrator, and Adjudicator",mailto:eve＠lab.example,,Eve\nlate,VIEWER,n/a,,Fay\n',
        "Vorname;Name;E-Mail;Rolle\nDan;Müller;dan@lab.example;annotator\nEve;;eve@lab.example;admin\n"
        "Fay;;-;viewer\nEVE;;Eve@lab.example;adjudicator\n",
    ],
    ids=["semicolons", "tabs", "Chinese", "workbook", "as typed", "a row for each role"],
)
def test_a_table_is_read_as_people_save_it(content):
    assert read(content() if callable(content) else content) == PEOPLE


def test_a_chinese_name_in_two_columns_has_the_family_name_first():
    assert read("姓,名\n张,伟\n", default_role="curator") == [("张伟", "", ["curator"])]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name,email,position\nDan,d@lab.example,admin", "no column called role.*name, email, position"),
        ("who,email,role\nDan,d@lab.example,admin", "Row 1 lacks name; it has: who, email, role"),
        ("Dan,d@lab.example,admin\nEve,e@lab.example,admin", "no header row with the column name"),
        ("", "no header row with the column name"),
        ("name,email,role\n", "lists nobody"),
        ("name,role\n" + "Dan,admin\n" * 301, "more than 300 rows"),
    ],
    ids=range(6),
)
def test_a_table_that_cannot_be_read_says_why(lab, roster, text, message):
    with pytest.raises(Refusal, match=f"people.csv: .*{message}"):
        roster(text)


def test_everyone_is_invited_and_a_second_run_changes_nothing(lab, roster, postbox):
    assert roster(TABLE, "--preview")["invited"] == 3 and not Link.objects.exists()

    first = roster(TABLE)
    before = everything()
    second = roster(TABLE)

    assert [(each["invited"], each["unchanged"]) for each in (first, second)] == [(3, 0), (0, 3)]
    assert everything() == before
    assert [(str(each), each.user.email, each.roles) for each in lab.project.members.order_by("pk")[5:]] == PEOPLE
    assert [mail["To"] for mail in postbox.mails] == ["dan@lab.example", "eve@lab.example"]
    for person in first["people"]:
        assert Client().post(person["url"], {"password": PASSWORD, "again": PASSWORD}).status_code == 302


def test_every_fault_is_named_by_its_row_and_nobody_is_invited(lab, roster):
    give_addresses(lab.ann, Lab("Other", "2").bob)
    rows = [
        ",x@lab.example,annotator",
        "Gil,gil@lab,reviewer",
        "Hal,hal@lab.example,",
        "eve,other@lab.example,admin",
        "Ivy,DAN@lab.example,viewer",
        "Anne,ann@lab.example,viewer",
        "bob2,namesake@lab.example,viewer",
    ]
    before = everything()

    with pytest.raises(Refusal) as refusal:
        roster(TABLE + "\n".join(rows))

    starts = [
        "Row 5: The name is missing.",
        "Row 6: “gil@lab” is not one e-mail address",
        "Row 6: “reviewer” is no role. Use annotator, adjudicator,",
        "Row 7: The role is missing.",
        "Row 8: Row 3 has the name “eve” too, with another address.",
        "Row 9: Dan Müller in row 2 has the address",
        "Row 10: ann, who is here, has the address",
        "Row 11: The name “bob2” belongs to an account with another address.",
    ]
    lines = str(refusal.value).splitlines()[1:]
    assert [line[: len(start)] for line, start in zip(lines, starts, strict=True)] == starts
    assert everything() == before


def test_a_corrected_table_adds_roles_and_mends_addresses_but_takes_nothing_away(lab, roster, postbox):
    roster(TABLE)
    give_addresses(lab.ann)
    membership.remove(member=lab.bob, by=lab.lead)
    postbox.take()
    corrected = TABLE.replace("dan@", "daniel@") + "lead,,annotator\nann,old@lab.example,annotator\nbob,,annotator"

    result = roster(corrected)

    assert {each["name"]: (each["action"], " ".join(each["notes"])) for each in result["people"] if each["notes"]} == {
        "Dan Müller": ("updated", "The address was dan@lab.example."),
        "lead": ("updated", "Becomes annotator. Stays admin."),
        "ann": ("unchanged", "Keeps the address of their account. If this is another person, change the name."),
        "bob": ("unchanged", "Was removed, and stays so until invited on their own."),
    }
    assert Member.objects.get(pk=lab.lead.pk).roles == ["annotator", "admin"]
    assert [mail["To"] for mail in postbox.take()] == ["daniel@lab.example"]
    assert roster(corrected)["unchanged"] == 6


def test_a_row_with_another_address_gives_no_role_to_a_member_of_that_name(lab, roster):
    give_addresses(lab.ann)

    with pytest.raises(Refusal, match="Row 2: ann is here with another address"):
        roster("name,email,role\nAnn,namesake@uni.example,admin")

    assert roster("name,email,role\nAnn,,admin")["updated"] == 1


def test_the_preview_says_that_an_address_opens_an_account_that_is_in_use(lab, roster):
    [bob] = roster("name,email,role\nbob,namesake@uni.example,annotator", "--preview")["people"]

    assert bob["notes"] == ["The address is new.", "They have joined already, and it can reset their password."]


def test_the_command_says_what_became_of_the_mail_to_a_corrected_address(lab, roster, postbox):
    roster(TABLE)
    assert "They were mailed a link." in roster(TABLE.replace("dan@", "daniel@"), how=printed)

    postbox.replies["RCPT"] = "550 No such user"

    assert "refused the address: 550 No such user." in roster(TABLE, how=printed)


def test_a_newcomer_is_invited_in_the_language_of_their_row(lab, roster, postbox):
    rows = "Wei,wei@lab.example,裁决员,中文\nLéa,lea@lab.example,viewer,French\nann,,annotator,zh"

    result = roster(f"name,email,role,language\n{rows}")

    wei, lea = postbox.take()
    assert (wei["Content-Language"], lea["Subject"]) == ("zh-hans", "You are invited to Lab")
    assert "invited" not in wei["Subject"] + wei.text and result["people"][0]["roles"] == ["adjudicator"]
    assert result["warnings"] == ["A language other than English or Chinese is passed over, first in row 3."]
    assert User.objects.get(username="ann").language == ""


def test_without_mail_the_command_prints_each_link(lab, roster):
    summary = roster("name\nDan\nEve", "--role", "curator", how=printed)

    assert summary.count("curator. Send them this link: http") == 2 and "No column is called email" in summary


def test_the_page_previews_then_shows_the_links_again_and_as_a_download(lab):
    client = signed_in(lab.lead)
    file = SimpleUploadedFile("people.csv", f'{TABLE}"=SUM(1,""2"")",,viewer'.encode("utf-16"))
    preview = client.post(PAGE, {"file": file})
    assert "<strong>4</strong> to invite" in preview.text and not Link.objects.exists()

    shown = client.post(PAGE, {"table": preview.context["table"], "confirmed": "yes"}).url

    urls = [url for _, url, _ in client.get(shown).context["rows"]]
    rows = list(csv.reader(client.get(f"{shown}&as=csv").content.decode("utf-8-sig").splitlines()))
    assert [row[0] for row in rows] == ["name", '\'=SUM(1,"2")', "Dan Müller", "Eve", "Fay"]
    assert [row[3] for row in rows[1:]] == urls
    assert [Client().get(url).context["link"].user.username for url in urls[1:]] == ["Dan Müller", "Eve", "Fay"]
    assert signed_in(lab.lead).get(shown).context["rows"] == []


def test_the_page_keeps_a_pasted_table_that_has_faults(lab):
    page = signed_in(lab.lead).post(PAGE, {"table": TABLE + "Gil,gil,annotator", "confirmed": "yes"})

    assert page.status_code == 400 and "Row 5: “gil” is not one" in page.text and "Gil,gil,annotator" in page.text
    assert not Link.objects.exists()


def test_all_who_have_yet_to_join_can_be_given_new_links(lab, roster):
    dan, *others = [person["url"] for person in roster(TABLE)["people"]]
    Client().post(dan, {"password": PASSWORD, "again": PASSWORD})

    rows = signed_in(lab.lead).post(reverse("member-links", args=["lab"]), follow=True).context["rows"]

    assert [(str(person), Client().get(url).status_code) for person, url, _ in rows] == [("Eve", 200), ("Fay", 200)]
    assert [Client().get(url).status_code for url in others] == [410, 410]


def test_a_tables_links_and_one_persons_link_do_not_hide_each_other(lab):
    """A browser sends the page of links the cookies of the People page too, since that lies above it."""
    client = signed_in(lab.lead)
    one = client.post("/p/lab/people/", {"name": "Gil", "roles": ["annotator"]}).url
    table = client.post(PAGE, {"table": TABLE, "confirmed": "yes"}).url
    assert client.get(one).context["link"].user.username == "Gil"

    client.post("/p/lab/people/", {"name": "Hal", "roles": ["annotator"]})
    assert [str(person) for person, _, _ in client.get(table).context["rows"]] == ["Dan Müller", "Eve", "Fay"]


def test_the_route_previews_invites_and_refuses(lab):
    Lab("Other", "2")

    def post(text, query=""):
        file = SimpleUploadedFile("people.csv", text.encode())
        return with_token(lab.lead).post(reverse("api-roster", args=["lab"]) + query, {"file": file})

    table = TABLE + "bob2,bob@lab.example,viewer"
    assert post(TABLE + "Gil,,").json() == {"file": ["Nobody was invited.", "Row 5: The role is missing."]}
    assert [post(table, query).json()["invited"] for query in ("?preview=true", "", "")] == [4, 4, 0]
    assert post(table).json()["unchanged"] == 4
    assert lab.project.members.get(user__username="bob2").status == "asked"


def test_the_people_page_narrows_a_long_list_at_a_fixed_cost(lab, roster, postbox):
    client = signed_in(lab.lead)

    def names(**query):
        return [str(row.person) for row in client.get("/p/lab/people/", query).context["people"].rows]

    with CaptureQueriesContext(connection) as few:
        names()
    before = len(few)
    roster(TABLE)
    membership.remove(member=lab.cat, by=lab.lead)
    with CaptureQueriesContext(connection) as more:
        assert len(names()) == 7

    assert len(more) == before
    assert (names(show="admin"), names(show="removed")) == (["Eve", "lead"], ["cat"])
    assert (names(show="invited"), names(q="MULLER")) == (["Dan Müller", "Eve", "Fay"], ["Dan Müller"])
