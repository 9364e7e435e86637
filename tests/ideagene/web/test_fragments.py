import pytest
from django.template import Context, Template, TemplateSyntaxError
from django.urls import get_script_prefix, set_script_prefix
from django.utils import translation
from django.utils.safestring import mark_safe

from ideagene.templatetags import fragments


def part(arguments, body):
    template = Template(f"{{% load fragments %}}{{% cached {arguments} %}}{body}{{% endcached %}}")
    return lambda **context: template.render(Context(context))


def test_a_part_is_rendered_once_for_its_values_and_its_blanks_are_filled_each_time(monkeypatch):
    class Role(str):
        def shout(self):
            rendered.append(self)
            return self.upper()

    monkeypatch.setattr(fragments, "LIMIT", 2)
    rendered, render = [], part("role=role filling a=a b=b", "{{ b }} {{ role.shout }} {{ a }}{{ b }}")

    assert render(role=Role("niche"), a=1, b=2) == "2 NICHE 12"
    assert render(role=Role("claim"), a=1, b=2) == "2 CLAIM 12"
    assert render(role=Role("niche"), a="<i>", b='"') == "&quot; NICHE &lt;i&gt;&quot;"
    assert rendered == ["niche", "claim"]

    for role in ("delta", "niche"):
        render(role=Role(role))
    assert rendered == ["niche", "claim", "delta", "niche"]


def test_a_part_cannot_see_a_variable_that_it_does_not_name():
    assert part("role=role", "{{ role }}{{ user }}")(role="niche", user="Ann") == "niche"


def test_text_is_escaped_though_the_same_was_marked_safe_before():
    render = part("text=text", "{{ text }}")

    assert [render(text=mark_safe("<b>")), render(text="<b>")] == ["<b>", "&lt;b&gt;"]


def test_each_language_and_each_prefix_has_its_own_rendering():
    render, prefix = part("filling id=id", "{% translate 'Close' %} {% url 'assignment' id %}"), get_script_prefix()

    assert render(id=7) == "Close /assignments/7/"
    with translation.override("zh-hans"):
        assert render(id=8) == "关闭 /assignments/8/"
    set_script_prefix("/lab/")
    try:
        assert render(id=9) == "Close /lab/assignments/9/"
    finally:
        set_script_prefix(prefix)


def test_a_value_without_a_name_is_refused():
    with pytest.raises(TemplateSyntaxError, match="'role'"):
        part("role", "")
