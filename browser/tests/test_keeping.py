"""Nothing is lost: to a killed browser, a second tab, a full store or a new version."""

import base64
import gzip
import re
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from devices import SITE, act, in_whole_browsers, only_chromium, ready, sample, table_in, with_quick_timers
from playwright.sync_api import expect
from web.harness import PHONE, QUIET, notice, photograph, tap

FORMAT_1 = Path(__file__).parents[2] / "tests/storage/fixtures/format-1.boline"
BEFORE_FORMAT_2 = {"old.boline": FORMAT_1.read_bytes(), "playing": b"/campaigns/old.boline"}
STORE_TOOLS = """
    const { openStore, result } = await import(new URL("common.js", location).href);
    const noise = (size) => {
        const bytes = new Uint8Array(size);
        for (let at = 0; at < size; at += 65_536) crypto.getRandomValues(bytes.subarray(at, at + 65_536));
        return bytes;
    };"""
FILL = """
    const put = async (size) => {
        const store = (await openStore()).transaction("patches", "readwrite").objectStore("patches");
        await result(store.put({ data: noise(size) }, Math.random()).transaction);
    };
    for (const size of [2e6, 1e5, 4e3]) while (await put(size).then(() => true, () => false));"""
SAFARI = (
    "Mozilla/5.0 (iPhone; CPU iPhone OS 18_0 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) "
    "Version/18.0 Mobile/15E148 Safari/604.1"
)


def note(table, words):
    ready(table.locator("#note-text")).fill(words)
    tap(table, "Keep")
    expect(table.get_by_role("main")).to_contain_text(words[:100])


def taken(page, table, link, to):
    with page.expect_download() as download:
        ready(table.get_by_role("link", name=link)).click()
    return Path(shutil.copy(download.value.path(), to))


def downloaded(page, table, to):
    tap(table, "Files")
    return taken(page, table, "Download the campaign’s own file", to)


def answer_download_question(page, answer):
    page.locator("#question").get_by_role("button", name=answer).click()
    expect(page.locator("#question")).to_be_hidden()


def asks_before_closing(page):
    return page.evaluate("!dispatchEvent(new Event('beforeunload', { cancelable: true }))")


def remove(table, name):
    ready(table.get_by_role("button", name=f"Remove {name}")).click()
    expect(table.locator("#confirm")).to_contain_text("Any play that is not saved to a file is lost.")
    tap(table, "Go ahead")
    expect(table.get_by_role("main")).not_to_contain_text(name)


def in_store(page, script, given=None):
    page.evaluate(f"async (given) => {{ {STORE_TOOLS} {script} }}", given)


def leave(page, files):
    """Put files in the store, for the next Python to find. A number stands for that many random bytes."""
    script = """
        const transaction = (await openStore()).transaction(["files", "blobs"], "readwrite");
        for (const [path, content] of Object.entries(given)) {
            const bytes = typeof content === "number" ? noise(content) : Uint8Array.fromHex(content);
            transaction.objectStore("files").put({ path, size: bytes.length, mtime: Date.now() }, path);
            transaction.objectStore("blobs").put(new Blob([bytes]), path);
        }
        await result(transaction);"""
    contents = {f"/campaigns/{name}": each if isinstance(each, int) else each.hex() for name, each in files.items()}
    in_store(page, script, contents)


def boline(path, *words):
    command = [Path(sys.executable).with_name("boline"), *words, "--campaign", path]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def rows(path):
    with closing(sqlite3.connect(path)) as db:
        return list(db.iterdump())


def test_an_act_outlasts_a_browser_that_is_killed_at_once(device, host, tmp_path):
    page, table = sample(device, host)
    for words in ("The first omen", "The second omen"):
        table.locator("#note-text").fill(words)
        table.get_by_role("button", name="Keep", exact=True).click()
        notice(table).filter(has_text=words).wait_for()
        device.kill()
        page, table = device.open(host.address)
        expect(table.get_by_role("main")).to_contain_text(words)
    path = downloaded(page, table, tmp_path / "kept.boline")
    assert "The first omen" in boline(path, "log")
    boline(path, "check")


def test_the_file_goes_to_the_installed_boline_and_back(device, host, tmp_path):
    page, table = sample(device, host)
    note(table, "From the browser")
    expect(page.locator("#tally")).to_have_text("1 change is not saved to a file.")
    path = downloaded(page, table, tmp_path / "carried.boline")
    answer_download_question(page, "Yes")
    expect(page.locator("#tally")).to_contain_text("You downloaded sample.boline on ")
    boline(path, "check")
    assert "From the browser" in boline(path, "log")
    boline(path, "note", "From the terminal")

    tap(table, "Restore a whole campaign")
    ready(table.locator("#restore input[type=file]")).set_input_files(
        {"name": path.name, "mimeType": "", "buffer": path.read_bytes()}
    )
    table.get_by_role("button", name="Restore and open").click()
    ready(table.get_by_role("main").filter(has_text="From the terminal"))
    expect(page.locator("#tally")).to_contain_text("Restored from a file on ")
    assert rows(downloaded(page, table, tmp_path / "again.boline")) == rows(path)

    tap(table, "The Ashes of Magdeburg")
    note(table, "Unsaved")
    page.reload()
    expect(page.locator("#tally")).to_have_text("1 change is not saved to a file.")
    page.evaluate("() => { const now = Date.now; Date.now = () => now() + 3_600_000 }")
    device.open(host.address)  # which has every tab look again
    expect(page.locator("#tally")).to_contain_text("Done for the night?")


def test_a_download_counts_as_saved_only_when_the_referee_says_that_it_finished(device, host):
    page, table = sample(device, host)
    note(table, "At risk")
    page.evaluate("window.showSaveFilePicker = undefined")  # as in Safari and Firefox
    tally = page.locator("#tally")
    expect(tally).to_have_text(unsaved := "1 change is not saved to a file.")
    with page.expect_download():
        page.get_by_role("button", name="Save a file").click()
    # To the page, this download looks just like a cancelled one.
    expect(page.locator("#question")).to_contain_text("Did sample.boline finish downloading?")
    assert tally.text_content() == unsaved
    answer_download_question(page, "No")
    assert tally.text_content() == unsaved
    assert asks_before_closing(page)

    with page.expect_download():
        page.get_by_role("button", name="Save a file").click()
    note(table, "After the download")
    expect(tally).to_have_text("2 changes are not saved to a file.")
    answer_download_question(page, "Yes")
    expect(tally).to_have_text("1 change is not saved to a file.")


@only_chromium
def test_an_untouched_sample_does_not_nag_and_other_play_is_saved_by_its_own_button(device, host, tmp_path):
    page, table = sample(device, host)
    expect(page.locator("#tally")).to_have_text("You have not changed this sample.")
    expect(page.locator("#warning")).to_be_hidden()
    assert not asks_before_closing(page)
    tap(table, "Campaigns")
    tap(table, "Open the sample")
    note(table, "In the second sample")
    expect(page.locator("#tally")).to_have_text("1 change is not saved to a file.")
    expect(page.locator("#elsewhere")).to_be_hidden()

    tap(table, "Campaigns")
    ready(table.get_by_label("Title", exact=True)).fill("Ulm")
    tap(table, "Begin")
    ready(table.locator("#party"))
    expect(page.locator("#elsewhere span")).to_have_text("Unsaved play is also in sample-2.boline.")
    photograph(page, "elsewhere")
    with page.expect_download() as download:
        page.get_by_role("button", name="Save sample-2.boline").click()
    assert "In the second sample" in boline(shutil.copy(download.value.path(), tmp_path / "other.boline"), "log")
    answer_download_question(page, "Yes")
    expect(page.locator("#elsewhere")).to_be_hidden()


def rescued(device, page, to):
    """Firefox does not report the download of a blob to its driver, so this watches the folder."""
    page.get_by_role("button", name="Save sample.boline").click()
    for _ in range(300):
        page.wait_for_timeout(100)
        files = list(device.downloads.iterdir())
        if len(files) == 1 and files[0].suffix not in (".part", ".crdownload") and files[0].stat().st_size:
            return files[0].replace(to)
    pytest.fail("Nothing was downloaded.")


def test_cleared_storage_leaves_every_tab_offering_the_campaign_as_a_file(device, host, tmp_path):
    first, table = sample(device, host)
    note(table, "Before the clearing")
    second, _ = device.open(host.address)
    second.evaluate("fetch('/clear').then(() => {})")
    for page in (first, second):
        page.bring_to_front()
        path = rescued(device, page, tmp_path / "rescued.boline")
        assert "Before the clearing" in boline(path, "log")
        assert asks_before_closing(page)
    boline(path, "check")

    with second.expect_event("load"):
        second.get_by_role("button", name="Start again").click()
    expect(second.frame_locator("#table").locator("h1")).to_contain_text("the magic in your old-school game")
    expect(first.get_by_role("button", name="Save sample.boline")).to_be_visible()


@only_chromium
def test_a_campaign_read_from_the_store_is_rescued_when_only_the_database_is_cleared(device, host, tmp_path):
    _, table = sample(device, host)
    note(table, "Last week")
    device.close()
    page, table = device.open(host.address)
    note(table, "Tonight")
    clearing = {"origin": re.match("http://[^/]+", host.address)[0], "storageTypes": "indexeddb"}
    device.context.new_cdp_session(page).send("Storage.clearDataForOrigin", clearing)
    log = boline(rescued(device, page, tmp_path / "rescued.boline"), "log")
    assert "Last week" in log
    assert "Tonight" in log


@only_chromium
def test_campaigns_can_be_saved_when_python_cannot_start(device, host, tmp_path):
    _, table = sample(device, host)
    note(table, "Last week")
    device.close()
    page = device.tab(host.address, args=[*QUIET, "--js-flags=--wasm-max-mem-pages=16"])
    expect(page.locator("#says")).to_contain_text("Boline cannot start in this browser")
    path = rescued(device, page, tmp_path / "rescued.boline")
    photograph(page, "cannot-start")
    assert "Last week" in boline(path, "log")
    boline(path, "check")
    device.close()
    device.faults.clear()

    # A worker that has crashed says nothing at all. This one is only held back, and is welcome when it comes.
    page = with_quick_timers(device, "setTimeout")
    page.add_init_script("""const Real = Worker;
        window.Worker = function (...given) { window.release = () => new Real(...given); }""")
    page.goto(host.address, wait_until="commit")
    expect(page.locator("#says")).to_contain_text("Boline has not started")
    expect(page.get_by_role("button", name="Save sample.boline")).to_be_visible()
    page.evaluate("void release()")
    expect(table_in(page).get_by_role("main")).to_contain_text("Last week")


def open_with_persist_answer(device, address, answer, **options):
    device.tab("about:blank", **options)
    device.context.add_init_script(f"if (navigator.storage) navigator.storage.persist = async () => {answer}")
    return device.open(address)


@only_chromium
def test_safari_is_warned_of_its_seven_days_before_a_campaign_is_started(device, host):
    address = f"{host.address}#/rules/"
    page, table = open_with_persist_answer(device, address, "false", user_agent=SAFARI, viewport=PHONE)
    warning = page.locator("#safari")
    expect(warning).to_be_hidden()
    page.goto(f"{host.address}#/")
    expect(table.locator("h1")).to_contain_text("the magic in your old-school game")
    for words in ("seven days without visiting", "Add to Home Screen", "has its own storage"):
        expect(warning.get_by_text(words)).to_be_visible()
    tap(table, "Open the sample")
    expect(warning.get_by_text("Add to Home Screen")).to_be_hidden()
    expect(warning.get_by_text("after 7 days away")).to_be_visible()


@only_chromium
def test_a_home_screen_app_says_that_its_storage_is_separate(device, host):
    page, _ = open_with_persist_answer(device, host.address, "true", user_agent=SAFARI)
    expect(page.locator("#warning")).to_contain_text("This app has its own storage")
    expect(page.locator("#safari")).to_be_hidden()


@only_chromium
@pytest.mark.parametrize(("answer", "says"), [("true", "has agreed to keep"), ("false", "has not agreed to keep")])
def test_the_strip_says_whether_the_browser_agreed_to_keep_the_storage(device, host, answer, says):
    page, table = open_with_persist_answer(device, host.address, answer)
    tap(table, "Open the sample")
    note(table, "Begun")
    expect(page.locator("#warning")).to_contain_text(says)
    expect(page.locator("#safari")).to_be_hidden()


def test_a_version_that_is_put_back_is_what_the_browser_holds(device, host, tmp_path):
    """The file shrinks and grows, and its copies are read from the store only now."""
    page, table = sample(device, host)
    note(table, "A long story " * 150)
    device.close()
    page, table = device.open(f"{host.address}#/referee/versions")
    table.get_by_role("button", name="Put back version 1").click()
    act(table, "Go ahead", "is put back")
    tap(table, "The Ashes of Magdeburg")
    note(table, "Another way")
    before = downloaded(page, table, tmp_path / "before.boline")
    assert "A long story" not in boline(before, "log")
    device.close()
    assert downloaded(*device.open(host.address), tmp_path / "after.boline").read_bytes() == before.read_bytes()


def test_two_tabs_share_one_table_and_either_may_close(device, host):
    first, one = sample(device, host)
    second, two = device.open(f"{host.address}table/referee/")
    note(two, "From the second")
    first.bring_to_front()
    note(one, "From the first")
    expect(one.get_by_role("main")).to_contain_text("From the second")
    first.close()
    second.bring_to_front()
    note(two, "Alone")
    expect(two.get_by_role("main")).to_contain_text("From the first")
    # More taps than one link may have streams, each of which drops one.
    for _ in range(34):
        tap(two, "Wait one round")
    expect(two.locator("#offline")).to_be_hidden()
    note(two, "Still live")


def test_a_python_that_has_missed_a_save_writes_nothing(device, host):
    page, table = sample(device, host)
    # As one in a frozen tab would be: it read the store, and then another played on.
    stale = """
        const count = (await openStore()).transaction("count", "readwrite").objectStore("count");
        await result(count.put(1000, 0).transaction);
        window.started = 0;
        window.Worker = class extends Worker { constructor(...words) { super(...words); started++; } };"""
    in_store(page, stale)
    note(table, "Once")
    assert page.evaluate("started") == 1
    expect(table.get_by_role("main").get_by_text("Once")).to_have_count(1)


@only_chromium
def test_a_stopped_service_worker_and_a_frozen_tab(device, host):
    first, one = sample(device, host)
    tools = device.context.new_cdp_session(first)
    tools.send("ServiceWorker.enable")
    tools.send("ServiceWorker.stopAllWorkers")
    note(one, "After the stop")
    tools.send("Debugger.enable")
    tools.send("Debugger.pause")
    second, two = device.open(host.address)
    if not second.workers:
        second.wait_for_event("worker")
    note(two, "Taken over")
    tools.send("Debugger.disable")
    note(one, "Awake again")
    expect(one.get_by_role("main")).to_contain_text("Taken over")
    assert not first.workers


def storage_used(page):
    return page.evaluate("navigator.storage.estimate()")["usage"]


def wait_for_room(page, most_used):
    """Chrome gives back a removed file's room only after a second or two."""
    for _ in range(600):
        if storage_used(page) <= most_used:
            return
        page.wait_for_timeout(100)
    pytest.fail("The browser never gave the room back.")


def with_little_room(device, host):
    kilobytes = {"dom.quotaManager.temporaryStorage.fixedLimit": 250_000}  # of which a site gets a fifth
    page = device.tab("about:blank", preferences=kilobytes if device.name == "firefox" else None)
    if device.name == "chromium":
        quota = {"origin": re.match("http://[^/]+", host.address)[0], "quotaSize": 50_000_000}
        device.context.new_cdp_session(page).send("Storage.overrideQuotaForOrigin", quota)


@pytest.mark.parametrize("device", ["whole chromium"], indirect=True)
def test_chrome_warns_of_a_store_that_is_nearly_full_though_it_reports_room(device, host):
    with_little_room(device, host)
    page, _ = device.open(host.address)
    # The site's own caches vary in size, so fill the store to 40 MB of its 50, whatever they take.
    leave(page, {"spare": 40_000_000 - storage_used(page)})
    page.reload()
    expect(page.locator("#warning")).to_contain_text("storage is nearly full")

    # Chrome refuses some writes in this other way, and no test can choose which.
    broken_off = """async () => {
        FileSystemWritableFileStream.prototype.write = () => Promise.reject(new DOMException("", "AbortError"));
        const disk = await import(new URL("disk.js", location).href);
        await disk.tryRoom();
        return disk.trialFailed;
    }"""
    assert page.evaluate(broken_off)


@in_whole_browsers
def test_a_full_store_refuses_the_act_and_keeps_the_rest(device, host, tmp_path):
    with_little_room(device, host)
    page, table = sample(device, host)
    note(table, "In time")
    # A browser gives back the room of a refused write in its own time, so an act may yet fit, and must then be kept.
    kept = ["In time"]
    for attempt in range(5):
        in_store(page, FILL)
        table.locator("#note-text").fill(f"Omen {attempt}, " * 200)
        act(table, "Keep", re.compile(f"Omen {attempt}|That was not done"))
        if "not done" in notice(table).text_content():
            break
        kept.append(f"Omen {attempt}")
    expect(notice(table)).to_contain_text("That was not done, and nothing else is lost. This browser’s storage is full")
    expect(page.locator("#warning")).to_contain_text("Save a file now")
    page.goto(f"{host.address}#/referee/journal")
    ready(table.locator("h1").filter(has_text="Journal"))
    log = boline(downloaded(page, table, tmp_path / "rescued.boline"), "log")
    assert set(re.findall(r"In time|Omen \d", log)) == set(kept)


@in_whole_browsers
def test_a_store_too_full_to_migrate_gives_up_its_files_and_can_be_cleared(device, host, tmp_path):
    with_little_room(device, host)
    page, table = device.open(host.address)
    leave(page, BEFORE_FORMAT_2)
    for name in ("a", "b"):  # far more than a browser may yet give back of its own accord
        leave(page, {f"boline-copies/spare.boline.copies/{name}": 6_000_000, "spare.boline": b"Damaged"})
    in_store(page, FILL)
    page.evaluate("history.replaceState(null, '', '#/')")
    page.reload()
    table = table_in(page)
    expect(table.locator("h1")).to_have_text("Your campaigns")
    assert taken(page, table, "Download old.boline", tmp_path / "old.boline").read_bytes() == FORMAT_1.read_bytes()
    when_full = storage_used(page)
    remove(table, "spare.boline")
    wait_for_room(page, when_full - 6_000_000)
    ready(table.get_by_role("button", name="old.boline").first).click()
    note(table, "With room")


def test_a_removed_campaign_stays_gone_and_leaves_nothing_to_its_namesake(device, host, tmp_path):
    page, table = sample(device, host)
    note(table, "Of the first")
    tap(table, "Campaigns")
    ready(table.get_by_label("Title", exact=True)).fill("Ulm")
    tap(table, "Begin")
    expect(page.locator("#elsewhere")).to_contain_text("in sample.boline")
    tap(table, "Campaigns")
    assert "Of the first" in boline(taken(page, table, "Download sample.boline", tmp_path / "first.boline"), "log")
    answer_download_question(page, "Yes")
    expect(page.locator("#elsewhere")).to_be_hidden()
    remove(table, "sample.boline")
    device.close()
    page, table = device.open(f"{host.address}#/referee/campaigns")
    tap(table, "Open the sample")
    note(table, "Of the second")
    expect(page.locator("#elsewhere")).to_contain_text("Unsaved play is also in ulm.boline")
    expect(page.locator("#warning")).to_contain_text("a private window forgets them")
    tap(table, "Campaigns")
    expect(table.get_by_role("link", name="Download")).to_have_count(2)


@in_whole_browsers
def test_a_private_window_warns_first_and_gives_a_file(device, host, tmp_path):
    page, table = device.open(host.address, private=True)
    expect(table.get_by_role("main")).to_contain_text("Do not play in a private window")
    tap(table, "Open the sample")
    note(table, "In private")
    expect(page.locator("#warning")).to_contain_text("a private window forgets them when it closes")
    page.reload()
    assert "In private" in boline(downloaded(page, table_in(page), tmp_path / "private.boline"), "log")
    device.close()
    _, table = device.open(host.address, private=True)
    expect(table.locator("h1")).to_contain_text("the magic in your old-school game")


@in_whole_browsers
def test_a_browser_that_stores_nothing_says_so(device, host):
    if device.name == "firefox":
        page = device.tab(host.address, preferences={"network.cookie.cookieBehavior": 2})
    else:
        (preferences := device.profile / "Default/Preferences").parent.mkdir(parents=True)
        preferences.write_text('{"profile": {"default_content_setting_values": {"cookies": 2}}}')
        page = device.tab(host.address)
    expect(page.locator("#says")).to_contain_text("refuses to store anything")
    device.close()
    device.faults.clear()  # the theme cannot be read either


@only_chromium
def test_a_chosen_file_is_kept_up_to_date_until_something_else_changes_it(device, host, tmp_path):
    page, table = sample(device, host)
    # No driver can work the system's own dialog, so it is answered with a real file in the origin's own folder.
    page.evaluate("""async () => {
        window.handle = await (await navigator.storage.getDirectory()).getFileHandle("mine.boline", { create: true });
        window.showSaveFilePicker = async () => handle;
    }""")
    read = "async () => (await (await handle.getFile()).bytes()).toBase64()"
    page.get_by_role("button", name="Save a file").click()
    expect(page.locator("#tally")).to_have_text("mine.boline is kept up to date.")
    # The writing is held back, as by another tab's, so that the state before it can be seen.
    hold = """(file) => new Promise((held) =>
        navigator.locks.request(file, () => new Promise((go) => { window.go = go; held(); })))"""
    page.evaluate(hold, f"{host.address}table/referee/campaigns/file")
    note(table, "By itself")
    expect(page.locator("#tally")).to_have_text("1 change is not yet in mine.boline.")
    page.evaluate("go()")
    expect(page.locator("#tally")).to_have_text("mine.boline is kept up to date.")
    (path := tmp_path / "mine.boline").write_bytes(base64.b64decode(page.evaluate(read)))
    assert "By itself" in boline(path, "log")

    page.evaluate("async () => new Response('Hers').body.pipeTo(await handle.createWritable())")
    note(table, "Later")
    expect(page.locator("#warning")).to_contain_text("something else has changed it")
    expect(page.locator("#tally")).to_have_text("1 change is not saved to a file.")
    assert base64.b64decode(page.evaluate(read)) == b"Hers"


def later_build(folder):
    """The same site as another build, whose pages say so."""
    shutil.copytree(SITE, folder)
    service = (folder / "service.js").read_text()
    build = re.search(r'BUILD = "(\w+)"', service)[1]
    (pack,) = folder.glob("boline-*.pack")
    content = gzip.decompress(pack.read_bytes()).replace(build.encode(), b"later")
    (folder / "boline-later.pack").write_bytes(gzip.compress(content.replace(b"Light or dark", b"Dark or light"), 1))
    pack.unlink()
    (folder / "service.js").write_text(service.replace(build, "later").replace(pack.name, "boline-later.pack"))
    return folder


def test_a_new_version_is_taken_while_a_live_page_is_open(device, host, tmp_path):
    page, table = sample(device, host)
    note(table, "Before the new version")
    host.publish(later_build(tmp_path / "later"))
    page.evaluate("navigator.serviceWorker.ready.then((registration) => void registration.update())")
    page.get_by_role("button", name="A new version of Boline is ready").click()
    expect(page.frame_locator("#table").locator("#theme")).to_have_text("Dark or light")
    expect(table_in(page).get_by_role("main")).to_contain_text("Before the new version")


def test_a_new_version_comes_whole_and_migrates_the_campaign(device, host, tmp_path):
    page, table = device.open(host.address)
    leave(page, BEFORE_FORMAT_2)
    host.publish(later_build(tmp_path / "later"))
    second, two = device.open(f"{host.address}#/rules/")
    offer = second.get_by_role("button", name="A new version of Boline is ready")
    expect(offer).to_be_visible()
    for each in (table, two):
        expect(each.locator("#theme")).to_have_text("Light or dark")
    offer.click()
    for each in (second, page):
        expect(each.frame_locator("#table").locator("#theme")).to_have_text("Dark or light")
    device.close()

    page, table = device.open(f"{host.address}#/referee/versions")
    expect(table.get_by_role("main")).to_contain_text("Before an upgrade of the format")
    assert [name for name in page.evaluate("caches.keys()") if "boline-" in name] == [
        f"{host.address}boline-later.pack"
    ]
