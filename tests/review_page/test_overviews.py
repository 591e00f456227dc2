"""The first screen, and the tables of entries, entities and steps, in a real browser."""

from page_support import click, go, press, says, shows
from playwright.sync_api import expect

from entitag import Collection


def ids(page):
    return page.locator("td.id")


def row_of(page, entity):
    return page.locator("tr", has=page.locator("td.name b").get_by_text(entity, exact=True))


def test_the_first_screen_says_what_is_left_and_back_retraces_the_way(page, browse):
    browse()
    shows(page, "myths.csv")
    expect(page.locator("#states")).to_contain_text("246 of 306 entries tagged or complete, 60 left")
    expect(page.locator(".next a")).to_have_text("Review by entry")
    click(page, "Untagged", "link")
    shows(page, "60 entries")
    click(page, "Next", "link")
    expect(ids(page)).to_have_count(10)
    ids(page).last.get_by_role("link").click()
    shows(page, "Entry ")
    page.go_back()
    expect(ids(page).last).to_be_in_viewport()
    page.go_back()
    expect(ids(page)).to_have_count(50)
    page.go_back()
    shows(page, "myths.csv")
    press(page, "Enter", then="left")


def test_the_table_sorts_and_searches(page, visit, corpus_path, suggest):
    suggestions = suggest()
    corpus_path.write_text(corpus_path.read_text("utf-8") + "10,The heron of page 4 sleeps.,,\n", "utf-8")
    visit("view=table", suggestions)
    expect(page.locator("tbody tr").first).to_contain_text("otter 90%heron 70%Untagged")
    for column, order in [
        ("Id", "1E3 4 007 7 10"),
        ("Id", "10 7 007 4 1E3"),
        ("Tags", "4 7 007 1E3 10"),
        ("Suggestions", "007 1E3 4 7 10"),
        ("State", "007 1E3 10 7 4"),
    ]:
        page.locator("th").get_by_role("link", name=column).click()
        expect(ids(page)).to_have_text(order.split())
    for typed, found in [("heron", "10 007 7"), ("hero", ""), ('"a heron" waits', "7"), ("4", "4 10")]:
        page.fill("[name=search]", typed)
        expect(ids(page)).to_have_text(found.split())
    expect(page.locator("main mark")).to_have_text("4")


def test_a_tag_is_added_to_a_selection_and_removed_from_all_that_were_found(page, browse, myths):
    browse("view=table")
    page.get_by_label("Select entry 001").click()
    page.get_by_label("Select entry 003").click(modifiers=["Shift"])
    press(page, "a")
    page.keyboard.type("ulyss\n")
    expect(page.locator("#agree")).to_be_focused()
    press(page, "Enter")
    says(page, "Added Odysseus to 2 entries. 1 had it already")
    assert all("Odysseus" in tags for tags in myths.corpus.tags[:3])

    n_tagged = sum("Odysseus" in tags for tags in myths.corpus.tags)
    click(page, "Select all 306")
    page.click("#remove-tag")
    page.keyboard.type("Odysseus")
    page.click("#agree")
    says(page, f"Removed Odysseus from {n_tagged} entries. {306 - n_tagged} did not have it")
    expect(page.locator(".tag.curated", has_text="Odysseus")).to_have_count(0)
    press(page, "Control+z")
    says(page, "Taken back")
    assert sum("Odysseus" in tags for tags in myths.corpus.tags) == n_tagged


def test_the_history_has_every_step_and_takes_any_one_back(page, visit, corpus_path):
    script = Collection(corpus_path)
    script.accept("007", "otter")
    visit("view=bulk&cut=60")
    page.click("#accept")
    says(page, "in bulk")
    go(page, "Look over", "History")
    script.merge_entities("lynx", "otter")
    expect(page.locator("td.what")).to_contain_text(
        ["Made lynx a name of otter", "Accepted 2 tags in bulk, from 60% up", "Accepted otter on entry 007"]
    )
    page.locator("tr", has_text="in bulk").get_by_role("button").click()
    says(page, "Taken back: Accepted 2 tags in bulk")
    assert script.corpus.tags == [["otter"], ["heron"], [], ["otter"]]
    click(page, "Restore")
    shows(page, "4 steps")
    assert script.corpus.automatic[0] == ["heron"]


def test_entities_are_renamed_merged_and_excluded_with_the_number_of_tags(page, browse, myths):
    def change(button, typed, effect, done):
        click(page, button)
        page.keyboard.type(typed)
        expect(page.locator("#effect")).to_contain_text(effect)
        page.click("#agree")
        says(page, done)

    counts = {name: sum(name in tags for tags in myths.corpus.tags) for name in ("Zeus", "Hera")}
    n_both = sum({"Zeus", "Hera"} <= set(tags) for tags in myths.corpus.tags)
    browse("view=vocabulary")
    expect(row_of(page, "Zeus")).to_contain_text("Jupiter, Jove, the Thundereroften with")
    waiting = row_of(page, "Zeus").locator("td.waiting").inner_text()
    click(page, "Rename Zeus")
    page.keyboard.type("Juno")
    expect(page.locator("#effect")).to_contain_text("taken by the entity 'Hera'")
    expect(page.locator("#agree")).to_be_disabled()
    click(page, "Cancel")
    change("Rename Zeus", "Jove", f"{counts['Zeus']} tags will change to Jove", "Renamed Zeus to Jove")
    expect(row_of(page, "Jove").locator("td.waiting")).to_have_text(waiting, use_inner_text=True)
    effect = f"{counts['Hera']} tags will change to Jove. {n_both} entries have both"
    change("Merge Hera", "Zeus", effect, "Made Hera a name of Jove")
    n_merged = sum(counts.values()) - n_both
    expect(row_of(page, "Jove").locator("td.count")).to_contain_text(str(n_merged))
    change("Exclude Jove", "", f"the {n_merged} tags of Jove will stay", "Excluded Jove")
    expect(row_of(page, "Jove")).to_have_count(0)
    assert myths.vocabulary.excluded == ["Jove"]
    myths.undo(myths.history()[1])
    click(page, "Bring back")
    for name, shown in [("Zeus", "Jove"), ("Hera", "Hera")]:
        expect(row_of(page, shown).locator("td.count")).to_contain_text(str(counts[name]))

    press(page, "a")
    page.keyboard.type("Argos")
    expect(page.locator("#effect")).to_contain_text("Argos is named in")
    press(page, "Enter", then="Argos")
    assert "Argos" in myths.vocabulary.names


def test_a_proposed_name_is_edited_and_leads_to_the_entries_that_name_it(page, browse, myths):
    browse("view=names")
    name = page.input_value("#name")
    n_naming = int(page.locator("article h3 .soft").inner_text().split()[2])
    press(page, "e")
    page.keyboard.type(f"{name} the Great\n")
    shows(page, f"{n_naming} entries name {name} the Great")
    expect(page.locator("tbody tr:has(mark)")).to_have_count(n_naming)
    assert myths.vocabulary.by_name[f"{name} the Great"].aliases == (name,)
    page.click("#select-page")
    press(page, "a")
    page.click("#agree")
    says(page, f"Added {name} the Great to {n_naming} entries")
