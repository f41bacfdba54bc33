import pytest

from surecut_app.state.class_choices import choices_for

MANY = [f"{kind} {thing}" for kind in ("lost", "late", "wrong") for thing in ("card", "parcel", "payment", "code")]


def keys_of(classes, likeliest=(), typed=""):
    return {choice.key: choice.name for choice in choices_for(classes, likeliest, typed) if choice.key}


@pytest.mark.parametrize("likeliest", [[], ["pays"], ["late", "pays"]])
def test_a_few_classes_keep_their_keys_whatever_is_likeliest(likeliest):
    assert keys_of(["late", "pays"], likeliest) == {"1": "late", "2": "pays"}


def test_of_many_classes_the_likeliest_get_the_first_keys():
    keys = keys_of(MANY, ["wrong code", "late card"])
    assert (keys["1"], keys["2"], len(keys)) == ("wrong code", "late card", 9)


def test_no_key_begins_the_name_of_another_class():
    assert keys_of(["0", "1"]) == {"0": "0", "1": "1"}
    assert keys_of(["20", "10"]) == {"a": "20", "b": "10"}
    assert keys_of([*map(str, range(100, 120)), "absent"]) == {}


def test_typing_finds_words_anywhere_and_puts_the_exact_name_first():
    assert [choice.name for choice in choices_for(MANY, ["wrong parcel"], "PAR")][:2] == ["wrong parcel", "lost parcel"]
    assert [choice.name for choice in choices_for(MANY, [], "card la")] == ["late card"]
    assert choices_for(["spam mail", "not spam", "spam"], ["not spam"], "spam")[0].name == "spam"
    assert not keys_of(MANY, [], "l")
