// The commands that reach a browser.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { approvalWindow, noApprovalWindow } from "../support/extension.mjs";
import { binary, launch, run, startPairedBrowser, startStack, temporaryDirectory, until } from "../support/stack.mjs";
import { answer, fails, parseTable, succeeds } from "./support.mjs";

const s = await startStack();
after(() => s.stop());

const table = async (...args) => parseTable(await succeeds(s.cli(...args)));

/** Opens a page, and gives the page commands for its tab, run in a directory of their own. */
async function open(html, options) {
  const tab = await s.open(html, options);
  const cwd = temporaryDirectory("cwd");
  const page = (...args) =>
    run(binary("sctl"), [...s.daemon.flags, "page", "--tab", tab, ...args].map(String), { cwd });
  const json = async (...args) => JSON.parse(await succeeds(page("-o", "json", ...args)));
  return {
    tab,
    cwd,
    page,
    json,
    out: (...args) => succeeds(page(...args)),
    value: async (code) => (await json("eval", code)).value,
  };
}

test("browsers, status and doctor show the paired browser", async () => {
  const { name, id } = s.browser.info;
  const [row] = await table("browsers");
  assert.deepEqual(Object.keys(row), ["NAME", "ID", "STATUS", "PRODUCT", "EXTENSION", "CONNECTED SINCE"]);
  assert.deepEqual([row.NAME, row.ID, row.STATUS], [name, id, "online"]);
  assert.match(row["CONNECTED SINCE"], /^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d$/);
  assert.deepEqual(await s.daemon.json("browsers"), (await s.call("browsers_list")).browsers);
  assert((await succeeds(s.cli("status"))).includes(`browsers:\n  ${name} (${id}): online\n`));
  assert.equal((await s.daemon.json("doctor")).ok, true);
});

test("tabs are opened, listed, activated and closed", async () => {
  const url = s.site.page("<title>Ferns</title>");
  const [{ "TAB ID": tab }] = await table("tabs", "open", url, "--background");
  const listed = async () => (await table("tabs", "list")).find((row) => row["TAB ID"] === tab);
  const row = await until(async () => (await listed()).TITLE === "Ferns" && listed());
  const place = { "TAB ID": tab, "WINDOW ID": row["WINDOW ID"] };
  const held = { "HELD BY": "sctl-cli (you), 0 min" };
  assert.deepEqual(row, { ...place, ACTIVE: "false", PINNED: "false", TITLE: "Ferns", URL: url, ...held });
  assert.deepEqual(await table("tabs", "activate", tab), [place]);
  assert.equal(await succeeds(s.cli("page", "eval", "document.title")), `tab ${tab}: "Ferns"\n`);
  const [window] = await table("windows", "list");
  assert.deepEqual(Object.keys(window), ["WINDOW ID", "FOCUSED", "STATE", "TABS"]);
  assert.equal((await table("tabs", "list", "--window", window["WINDOW ID"])).length, Number(window.TABS));
  assert.equal(
    await succeeds(s.cli("tabs", "list", "-o", "json")),
    `${JSON.stringify(await s.call("tabs_list"), null, 2)}\n`,
  );
  await fails(s.cli("tabs", "close", tab, 7), /^error: NOT_FOUND: /);
  assert.deepEqual(await table("tabs", "close", tab), [{ "TAB ID": tab }]);
  assert.equal(await listed(), undefined);
});

test("text from a page cannot drive the terminal or fake a row", async () => {
  const hostile = "a\u001b[2J\u009b31m\u202eb\u2028\n1  2  true";
  const { page, value } = await open(`<p id=p></p><button onclick="p.textContent += text">Go</button>
    <script>text = ${JSON.stringify(hostile)}; document.title = p.textContent = text</script>`);
  const outputs = [
    await s.cli("tabs", "list"),
    await s.cli("tabs", "list", "-o", "json"),
    await page("snapshot"),
    await page("read"),
    await page("click", "--selector", "button"),
    await page("eval", "text"),
    await page("eval", "throw new Error(text)"),
    await s.cli("audit"),
  ];
  for (const { stdout, stderr } of outputs)
    assert.doesNotMatch((stdout + stderr).replaceAll("\n", ""), /[\p{Cc}\u202e\u2028]/u);
  assert.equal(parseTable(outputs[0].stdout).length, JSON.parse(outputs[1].stdout).tabs.length);
  assert.match(outputs[6].stderr, /^error: EVAL_ERROR: [^\n]*\n$/);
  assert.equal(await value("text"), hostile);
});

test("each action reaches the page and prints the summary", async () => {
  const { tab, cwd, out, value, page } = await open(`<body style="height: 3000px; margin: 0">
    <button id=b style="display: block; width: 99px; height: 40px" oncontextmenu="return false"
      onmousedown="seen = [event.button, event.detail, event.shiftKey, event.altKey]">Go</button>
    <input id=i aria-label=Name maxlength=5><input id=f type=file><select id=m multiple><option>a,b<option>c<option>d</select>
    <p id=from draggable=true ondragstart="event.dataTransfer.setData('text', 'x')">from</p>
    <p id=to onmouseover="seen = 'over'" ondragover="return false" ondrop="seen = 'dropped'; return false">to</p>`);
  const ref = /"Name".*?\[ref=(e\d+)\]/.exec(await out("snapshot"))[1];
  writeFileSync(join(cwd, "note.txt"), "hello");
  for (const [line, probe, expected] of [
    ["click --selector #b --count 2 --modifiers Shift,Alt", "seen", [0, 2, true, true]],
    ["click --x 20 --y 20 --button right", "seen", [2, 1, false, false]],
    ["hover --selector #to", "seen", "over"],
    [`fill ${ref} -5`, "i.value", "-5"],
    ["fill --selector #i -- -x", "i.value", "-x"],
    ["type yz", "i.value", "-xyz"],
    ["press Backspace", "i.value", "-xy"],
    [`fill ${ref} `, "i.value", ""],
    ["select --selector #m a,b d", "[...m.selectedOptions].map(o => o.text)", ["a,b", "d"]],
    ["upload --selector #f note.txt", "f.files[0].text()", "hello"],
    ["drag #from #to", "seen", "dropped"],
    ["scroll --dy 500", "scrollY", 500],
    ["scroll --dy -200", "scrollY", 300],
    ["emulate --width 400 --height 500", "innerWidth", 400],
    ["emulate --reset --color-scheme dark", "matchMedia('(prefers-color-scheme: dark)').matches", true],
  ]) {
    assert.equal(await out(...line.split(" ")), `tab ${tab}\n`, line);
    assert.deepEqual(await value(probe), expected, line);
  }
  assert.match((await page("fill", ref, "1234567")).stderr, /kept another value: "12345"/);
  assert.equal(await out("eval", "el => ({ id: el.id })", ref), `tab ${tab}: {"id":"i"}\n`);
  await fails(page("click", "e999999999"), /^error: STALE_REF/);
  await fails(page("click", "--selector", "#none", "--timeout", "200ms"), /^error: TIMEOUT/);
});

test("navigation, waiting and new tabs", async () => {
  const next = s.site.page("<p>Arrived</p>");
  const { tab, out, page, value } = await open(
    `<a id=a href="${next}">a</a> <a id=b href="${next}" target=_blank>b</a>`,
  );
  const first = await value("location.href");
  assert.match(await out("click", "--selector", "#b"), new RegExp(`^tab ${tab}, opened tab \\d+\n$`));
  assert.equal(await out("click", "--selector", "#a", "--activate"), `tab ${tab}, navigated to ${next}\n`);
  for (const condition of [
    "--text Arrived",
    "--gone x",
    "--selector p",
    "--selector-gone a",
    "--url page",
    "--load load",
  ]) {
    assert.equal(await out("wait", ...condition.split(" ")), `tab ${tab} at ${next}\n`);
  }
  assert((await out("back")).startsWith(`tab ${tab} navigated to ${first}`));
  assert((await out("forward")).startsWith(`tab ${tab} navigated to ${next}`));
  assert.equal(await out("reload", "--wait", "domcontentloaded"), `tab ${tab} navigated to ${next} (HTTP 200)\n`);
  const missing = s.site.url("/missing");
  assert.equal(await out("goto", missing), `tab ${tab} navigated to ${missing} (HTTP 404)\n`);
  await fails(page("forward"), /^error: NOT_FOUND/);
});

test("a long text says how to continue", async () => {
  const items = Array.from({ length: 300 }, (_, n) => `<p>Paragraph ${n} of the <a href="/${n}">article ${n}</a>.</p>`);
  const { out, page, json } = await open(`<main><h1>Long</h1>${items.join("")}</main>`);
  for (const command of ["snapshot", "read"]) {
    const { stdout, stderr } = await page(command, "--max-bytes", 2000);
    assert.match(stdout, /Paragraph 0 /);
    const rest = await json(command, "--after", /--after (\S+),/.exec(stderr)[1], "--max-bytes", 1_000_000);
    assert(!rest.text.includes("Paragraph 0 ") && rest.text.includes("article 299"));
  }
  assert.match(await out("snapshot", "--query", "article 77", "--urls"), /^(?!.*article 78).*\/77/s);
  assert.doesNotMatch(await out("snapshot", "--root", "h1", "--detail", "tree"), /Paragraph/);
  assert.match(await succeeds(s.cli("page", "read", s.site.page("<h1>Elsewhere</h1>"))), /# Elsewhere/);
});

test("screenshots go to files, and overwrite only when named", async () => {
  const { tab, cwd, out, json, page } = await open("<h1>Picture</h1>");
  const paths = await Promise.all([
    out("screenshot"),
    out("screenshot", "--full"),
    out("screenshot", "--selector", "h1"),
  ]);
  assert.equal(new Set(paths).size, 3);
  for (const path of paths) {
    assert.match(path, new RegExp(`^${cwd}/screenshot-${tab}-\\d{8}-\\d{6}(-[23])?\\.png\n$`));
    assert.equal(readFileSync(path.trim()).toString("latin1", 1, 4), "PNG");
  }
  writeFileSync(join(cwd, "a.jpg"), "old");
  const { path, mimeType } = await json("screenshot", "-f", "a.jpg", "--quality", 50);
  assert.deepEqual([path, mimeType, readFileSync(path).readUInt16BE()], [join(cwd, "a.jpg"), "image/jpeg", 0xffd8]);
  await fails(page("screenshot", "-f", "none/a.png"), /cannot save the screenshot to none\/a.png/);
});

test("dialogs and detaching", async () => {
  const { tab, out, page, value } = await open(`<button onclick="answer = prompt('Name?')">Ask</button>`);
  for (const [words, said, answer] of [
    [["accept", "--text", "Fern"], "accepted", "Fern"],
    [["dismiss"], "dismissed", null],
  ]) {
    await fails(page("click", "--selector", "button"), /^error: DIALOG_OPEN: .*Name\?/);
    assert.equal(await out("dialog", ...words), `tab ${tab} ${said} prompt dialog\n`);
    assert.equal(await value("answer"), answer);
  }
  assert.equal(await out("detach"), `tab ${tab} detached\n`);
  assert.equal(await out("detach"), `tab ${tab} was not attached\n`);
  await fails(page("detach", "--activate"), /activate/);
  await succeeds(s.cli("page", "detach", "--all"));
  assert.equal(await succeeds(s.cli("page", "detach", "--all")), "no tab was attached\n");
});

test("a form that the browser stopped, and a site that may not be read, are told of", async () => {
  await s.daemon.json("rules", "block", "closed.test");
  const closed = s.site.page("<title>Private</title>", { host: "closed.test" });
  const { tab, page } = await open(`<form><input required aria-label=Email><button>Send</button></form>
    <a href="${closed}" onclick="return confirm('Go?')">Leave</a>`);
  assert.match((await page("click", "--name", "Send")).stderr, /stopped the form: .*Email/);
  await fails(page("click", "--name", "Leave"), /^error: DIALOG_OPEN/);
  const { status, stdout, stderr } = await page("dialog", "accept");
  assert.match(stderr, /may not read/);
  assert.deepEqual([status, stdout], [0, `tab ${tab}, navigated to ${new URL(closed).origin}\n`]);
});

test("Ctrl-C voids a request, a denial exits 1, and a closed tab exits 2", async () => {
  await s.daemon.json("rules", "ask", "careful.test");
  const { tab, page } = await open(`<button onclick="document.title = 'Sent'">Send</button>`, { host: "careful.test" });
  const click = launch(binary("sctl"), [...s.daemon.flags, "page", "click", "--selector", "button", "--tab", `${tab}`]);
  await approvalWindow(s.browser);
  await until(() => click.output.stderr);
  assert(click.output.stderr.includes(s.browser.info.name), click.output.stderr);
  click.child.kill("SIGINT");
  await fails(click.exited, /interrupted.*may already have happened/, 2);
  await noApprovalWindow(s.browser);

  const denied = page("click", "--selector", "button");
  await answer(s.browser, "Deny");
  await fails(denied, /error: USER_REJECTED/, 1);
  assert.doesNotMatch(await succeeds(s.cli("tabs", "list")), /Sent/);

  const other = await open("<p>Waiting</p>");
  const waiting = other.page("eval", "document.title = 'Begun'; new Promise(() => {})");
  await until(async () => (await succeeds(s.cli("tabs", "list"))).includes("Begun"));
  await s.call("tabs_close", { tabIds: [other.tab] });
  await fails(waiting, /^error: DEBUGGER_DETACHED/, 2);
});

test("with two browsers, listings merge and the rest must choose", async (t) => {
  const second = await startPairedBrowser(s.daemon, { headless: true });
  t.after(() => second.stop());
  const [names, { name, id }] = [[s.browser.info.name, second.info.name].sort(), second.info];
  for (const noun of ["tabs", "windows"]) {
    const rows = await table(noun, "list");
    assert.equal(Object.keys(rows[0]).at(-1), "BROWSER");
    assert.deepEqual([...new Set(rows.map((row) => row.BROWSER))], names);
  }
  await fails(s.cli("page", "snapshot"), /BROWSER_AMBIGUOUS.*\nhint: .*--browser.*SCTL_BROWSER/);
  const list = (SCTL_BROWSER, ...args) =>
    run(binary("sctl"), [...s.daemon.flags, "tabs", "list", ...args], { env: { SCTL_BROWSER } });
  assert.equal(parseTable(await succeeds(list(name))).length, 1);
  assert.equal(parseTable(await succeeds(list("nobody", "--browser", id.slice(0, 12)))).length, 1);
  await fails(list("nobody"), /^error: BROWSER_NOT_FOUND/);

  await second.stop();
  await until(async () => (await succeeds(s.cli("status"))).includes(`${id}): offline`));
  await fails(list(name), /^error: BROWSER_OFFLINE: .*(start|open)/i);
  await fails(s.cli("browsers", "forget", id.slice(0, 12)), /^error: BROWSER_NOT_FOUND/);
  assert.deepEqual(await s.daemon.json("browsers", "forget", name), { forgot: name });
  assert.equal((await table("browsers")).length, 1);
});
