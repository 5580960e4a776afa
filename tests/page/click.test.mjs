import assert from "node:assert/strict";
import { test } from "node:test";
import { BUTTON, COVER, sharedBrowser } from "./support.mjs";

const s = sharedBrowser();
const B = { selector: "#b" };
const script = (code) => `<script>${code}</script>`;
const styled = (style) => BUTTON.replace("<button", `<button style="${style}"`);

test("a click is trusted events in order, with a rising count", async () => {
  const tabId = await s.show(`<title>Shop</title><button id=b>Go</button><script>
    for (const type of ["mousemove", "mousedown", "mouseup", "click", "dblclick", "auxclick"])
      b.addEventListener(type, (e) => log.push([type, e.isTrusted, e.button, e.detail, e.shiftKey, e.altKey].join(" ")));
    oncontextmenu = () => false</script>`);
  const result = await s.call("page_click", { ...B, count: 2, modifiers: ["Shift", "Alt"] });
  assert.deepEqual([result.tabId, result.title, result.navigated], [tabId, "Shop", false]);
  const events = [
    "mousemove 0",
    "mousedown 1",
    "mouseup 1",
    "click 1",
    "mousedown 2",
    "mouseup 2",
    "click 2",
    "dblclick 2",
  ];
  await s.logged(...events.map((event) => `${event.replace(" ", " true 0 ")} true true`));
  for (const [button, number] of [
    ["right", 2],
    ["middle", 1],
  ]) {
    await s.call("page_click", { ...B, button });
    assert.equal(await s.value("log.at(-1)"), `auxclick true ${number} 1 false false`);
  }
});

const clickable = {
  "far below, with smooth scrolling": `<style>html{scroll-behavior:smooth}</style><div style=height:5000px></div>${BUTTON}`,
  "in nested scrollers": `<div style="height:100px;overflow:auto"><div style="width:200px;overflow:auto;margin-top:900px"><div style="padding-left:2000px">${BUTTON}`,
  "taller than its scroller": `<div style="height:100px;overflow:auto">${styled("height:3000px")}</div>`,
  "behind a tall sticky bar": `<div style="position:fixed;inset:0 0 40% 0"></div><div style=height:2000px></div>${BUTTON}<div style=height:2000px>`,
  "wrapped over two lines": `<p style="width:20ch;font-family:monospace;line-height:3">0123456789012345 <a id=b onclick="log.push('b')">ab cd</a>`,
  "with no box of its own": `<div id=b style=display:contents onclick="log.push('b')"><span>Go</span></div>`,
  "shaped like a ring": `<svg><circle id=b cx=70 cy=70 r=50 fill=none stroke=red stroke-width=20 onclick="log.push('b')"/></svg>`,
  "an icon that leaves the pointer to its button": `<button onclick="log.push('b')"><i id=b style=pointer-events:none>x</i></button>`,
  "a checkbox under its label": `<input id=b type=checkbox onchange="log.push('b')"><label for=b style="position:absolute;left:0;top:0;padding:30px"></label>`,
  "a checkbox tucked away": `<label><input id=b type=checkbox style="position:absolute;left:-999px" onchange="log.push('b')">Agree</label>`,
  "a form whose fields hide its properties": `<form id=b onclick="log.push('b')" style=height:200px><input name=matches><input name=parentNode><input name=getClientRects>`,
  late: script(`setTimeout(() => document.write(${JSON.stringify(BUTTON)}), 150)`),
  "hidden at first": styled("display:none") + script(`setTimeout(() => b.style = "", 150)`),
  "disabled at first": BUTTON + script("b.disabled = true; setTimeout(() => b.disabled = false, 150)"),
  "covered at first": BUTTON + COVER + script("setTimeout(() => veil.remove(), 150)"),
  "covered as the pointer arrives": `${BUTTON}<div id=host></div>${script(`b.addEventListener("pointerover", () => {
    host.innerHTML = ${JSON.stringify(COVER)}; setTimeout(() => veil.remove(), 100) }, { once: true })`)}`,
  "swapped with another as the pointer arrives": `${BUTTON}<button id=o onclick="log.push('other')">No</button>${script(
    `b.addEventListener("pointerover", () => b.before(o), { once: true })`,
  )}`,
  "rendered again all the time": `<div id=host></div>${script(`setInterval(() => host.innerHTML = ${JSON.stringify(BUTTON)}, 20)`)}`,
  "on a page with overwritten built-ins":
    BUTTON +
    script(`const trap = () => { throw new Error("trap") };
      for (const name of ["querySelector", "querySelectorAll", "elementFromPoint"]) Document.prototype[name] = trap;
      Element.prototype.getBoundingClientRect = Element.prototype.getClientRects = JSON.stringify = Object.keys = trap;
      window.Promise = window.Map = window.requestAnimationFrame = window.setTimeout = window.eval = trap`),
};
for (const [name, html] of Object.entries(clickable)) {
  test(`clicks once, and nothing else: ${name}`, async () => {
    await s.show(html);
    await s.call("page_click", B);
    await s.logged("b");
  });
}

for (const [tool, args, heard] of [
  ["page_click", B, "click"],
  ["page_click", { x: 50, y: 50 }, "click"],
  ["page_press", { key: "a" }, "keydown"],
  ["page_fill", { ...B, text: "a" }, "input"],
]) {
  test(`${tool} ${JSON.stringify(args)} reaches a new page that has nothing to show yet`, async () => {
    const nothing = `<div id=b contenteditable style=height:200px;outline:0></div>`;
    await s.show(nothing + script(`addEventListener("${heard}", () => log.push("${heard}"))`));
    await s.call(tool, args);
    await s.logged(heard);
  });
}

for (const [name, start] of Object.entries({
  "an animation": `b.animate({ translate: ["0", "200px"] }, { duration: 400, fill: "forwards" }).onfinish = () => moving = false`,
  script: `let x = 0; (function step() { b.style.marginLeft = (x += 8) + "px"; if (x < 200) requestAnimationFrame(step); else moving = false })()`,
})) {
  test(`waits for a target that ${name} moves`, async () => {
    await s.show(`<button id=b style=width:400px onclick="log.push(moving)">Go</button>`);
    await s.value(`moving = true; ${start}; 0`);
    await s.call("page_click", B);
    await s.logged(false);
  });
}

for (const [html, reason] of [
  ["", /no element matches/],
  [styled("visibility:hidden"), /not visible/],
  [`<fieldset disabled>${BUTTON}</fieldset>`, /not enabled/],
  [`<div aria-disabled=true>${BUTTON}</div>`, /not enabled/],
  [BUTTON + COVER, /obscured by div#veil\.modal-backdrop\.dark/],
  [`<style>@keyframes m{to{translate:600px}}</style>${styled("animation:m 3s linear infinite")}`, /not stable/],
]) {
  test(`a timeout says ${reason.source}`, async () => {
    await s.show(html);
    await s.timesOut("page_click", B, reason);
    await s.logged();
  });
}

test("bad targets fail at once", async () => {
  await s.show(`${BUTTON}<button>Two</button><select><option id=o>A</select>`);
  await s.refuses("page_click", { selector: "button" }, "TARGET_AMBIGUOUS", /2 elements/);
  await s.refuses("page_click", { selector: "#o" }, "INVALID_REQUEST", /page_select/);
  await s.refuses("page_click", { ref: "e999999999" }, "STALE_REF");
  const invalid = [{ selector: "[[" }, {}, { ...B, ref: "e1" }, { x: 5 }, { x: 5, y: 99999 }, { ...B, count: 11 }];
  for (const args of [...invalid, { ...B, modifiers: ["Alt", "Alt"] }])
    await s.refuses("page_click", args, "INVALID_REQUEST");
});

test("a ref dies with its element, even while the call waits, and never finds a look-alike", async () => {
  await s.show(`<div id=host>${BUTTON}</div>${COVER}`);
  const ref = await s.ref("Go");
  await s.value("setTimeout(() => { kept = b; host.innerHTML = host.innerHTML; veil.remove() }, 100)");
  await s.refuses("page_click", { ref }, "STALE_REF");
  await s.logged();
});

test("the second press of a double click does not land on what the first one opened", async () => {
  await s.show(`<button id=b onclick="host.hidden = false">Go</button><div id=host hidden>${COVER}</div>`);
  await s.call("page_click", { ...B, count: 2 });
  await s.logged();
});

test("a call that timed out leaves the page alone", async () => {
  await s.show(BUTTON + COVER);
  await s.timesOut("page_click", B, /obscured/);
  await s.value("veil.remove(); new Promise((done) => setTimeout(done, 250))");
  await s.logged();
  assert.equal(await s.value("setTimeout.toString()"), "function setTimeout() { [native code] }");
});

for (const mode of ["open", "closed"]) {
  test(`clicks slotted text in nested ${mode} shadow roots`, async () => {
    await s.show(`<div id=host></div><script>
      const outer = host.attachShadow({ mode: "${mode}" }); outer.innerHTML = "<x-b>Inner</x-b>";
      const inner = outer.firstChild.attachShadow({ mode: "${mode}" }); inner.innerHTML = "<button><slot></slot></button>";
      inner.firstChild.onclick = () => log.push("inner")</script>`);
    await s.call("page_click", { ref: await s.ref('button "Inner"') });
    await s.logged("inner");
  });
}

test("works under a strict CSP, and on an element that only has a listener", async () => {
  const headers = {
    "content-security-policy": "default-src 'none'; script-src 'nonce-n'; require-trusted-types-for 'script'",
  };
  await s.goto(
    s.site.page(
      `<div id=b>Tile</div><script nonce=n>b.addEventListener("click", () => document.title = "hit")</script>`,
      { headers },
    ),
  );
  assert.equal((await s.call("page_click", { ref: await s.ref("Tile") })).title, "hit");
  assert.deepEqual(await s.value("({ sum: 1 + 1 })"), { sum: 2 });
});

test("x,y reaches a canvas, and hover shows a menu", async () => {
  await s.show(`<style>#m{display:none} #h:hover #m{display:block}</style><body style=margin:0>
    <canvas onclick="log.push(event.offsetX, event.offsetY)"></canvas><div id=h>Menu<a id=m href=#>Settings</a></div>`);
  await s.call("page_click", { x: 40, y: 25 });
  await s.logged(40, 25);
  assert.match((await s.call("page_hover", { selector: "#h" })).changes, /Settings.*\[ref=e\d+]/);
});

const leaves = {
  "at once": () => "go()",
  "by a form": () => "document.forms[0].submit()",
  "after a hashchange": () => "onhashchange = () => setTimeout(go, 50); location.hash = 'x'",
  "after a timer of 500 ms": () => "setTimeout(go, 500)",
  "after chained timers and a frame": () => "setTimeout(() => requestAnimationFrame(() => setTimeout(go, 50)), 50)",
  "after an interval's third tick": () => "let n = 0; setInterval(() => ++n === 3 && go(), 40)",
  "after a message": () =>
    "const c = new MessageChannel(); c.port1.onmessage = () => setTimeout(go, 50); c.port2.postMessage(0)",
  "after a fetch": () => `await (await fetch("${s.slow(200)}")).json(); go()`,
  "after a fetch and a timer": () => `fetch("${s.slow(50)}").then((r) => r.text()).then(() => setTimeout(go, 100))`,
  "after an XHR and a timer": () =>
    `const x = new XMLHttpRequest(); x.onload = () => setTimeout(go, 50); x.open("GET", "${s.slow(100)}"); x.send()`,
  "after a saved setTimeout": () => "savedTimeout(go, 200)",
  "after a saved fetch and a timer": () => `await savedFetch("${s.slow(100)}"); savedTimeout(go, 100)`,
  "after a lazy script": () => `await import("${s.slow(100, "", { "content-type": "text/javascript" })}"); go()`,
};
for (const [name, code] of Object.entries(leaves)) {
  test(`reports a navigation ${name}`, async () => {
    const next = s.site.page("<title>Next</title>", { host: "b.test" });
    await s.show(`<form action=${next}></form><button id=b>Go</button><script>
      const savedTimeout = setTimeout.bind(window), savedFetch = fetch.bind(window), go = () => location = "${next}";
      b.onclick = async () => { ${code()} }</script>`);
    const { navigated, url, title } = await s.call("page_click", B);
    assert.deepEqual([navigated, url.replace("?", ""), title], [true, next, "Next"]);
  });
}

test("follows a javascript: link, and tells why the browser refused a form", async () => {
  await s.show(`<form><input aria-label=Email required><button id=b>Send</button></form>
    <a id=a href="javascript:void setTimeout(() => location = '${s.site.page("<title>Next</title>")}', 50)">Old</a>`);
  assert.match((await s.call("page_click", B)).invalid, /Email.*fill out/);
  assert.equal((await s.call("page_click", { selector: "#a" })).title, "Next");
});

test("reports moves within the document, and going back", async () => {
  await s.show(`<a id=b href=#x>Go</a><button id=p onclick="history.pushState(0, '', '/pushed')">P</button>
    <button id=r onclick="history.replaceState(0, '')">R</button><button id=k onclick="history.back()">K</button>`);
  for (const [selector, moved, ending] of [
    ["#b", true, "#x"],
    ["#p", true, "/pushed"],
    ["#r", false, "/pushed"],
    ["#k", true, "#x"],
  ]) {
    const { navigated, url } = await s.call("page_click", { selector });
    assert.deepEqual([navigated, url.endsWith(ending)], [moved, true], selector);
  }
});

test("does not wait for polling, long timers, or a request whose answer nobody reads", async () => {
  await s.show(`<button id=b>Go</button><script>
    (function poll() { fetch("${s.slow(5)}").then(() => setTimeout(poll, 5)) })(); setInterval(() => setTimeout(() => {}, 400), 5);
    b.onclick = () => { setTimeout(() => {}, 5000); fetch("${s.slow(60_000)}", { keepalive: true }) };
    </script>`);
  // Waiting for any of these would take 400 ms or more every time, so one quicker click is proof.
  const quick = () =>
    s.call("page_click", { ...B, timeoutMs: 380 }).then(
      () => true,
      () => false,
    );
  let proven = false;
  for (let tries = 0; tries < 4 && !proven; tries++) proven = await quick();
  assert.ok(proven);
});

test("reports a new tab without switching to it, and a download with its path", async () => {
  const file = s.site.route("/report", (_, response) =>
    response.writeHead(200, { "content-disposition": "attachment; filename=report.txt" }).end("x"),
  );
  const tabId = await s.show(`<a id=t target=_blank href=${s.site.page("New")}>Tab</a><a id=d href=${file}>File</a>
    <a id=a download=made.txt href="data:text/plain,hi">Made</a>`);
  for (const [selector, name] of [
    ["#d", /\/report.*\.txt$/],
    ["#a", /\/made.*\.txt$/],
  ]) {
    const { download, navigated } = await s.call("page_click", { selector });
    assert.match(download.filename, name);
    assert.equal(navigated, false);
  }
  const { newTabId } = await s.call("page_click", { selector: "#t" });
  assert.ok((await s.call("tabs_list")).tabs.some((tab) => tab.tabId === newTabId && newTabId !== tabId));
  assert.equal((await s.call("page_eval", { expression: "1" })).tabId, tabId);
});

test("scrolls by the wheel and to an element", async () => {
  await s.show(`<div style="height:5000px;width:5000px"></div><p id=end>End</p>`);
  await s.call("page_scroll", { dx: 120, dy: 700 });
  assert.deepEqual(await s.value("[scrollX, scrollY]"), [120, 700]);
  await s.call("page_scroll", { selector: "#end" });
  assert.ok(await s.value("end.getBoundingClientRect().bottom <= innerHeight"));
  for (const args of [{}, { dx: 0, dy: 0 }, { selector: "#end", dy: 5 }])
    await s.refuses("page_scroll", args, "INVALID_REQUEST");
});

test("drags by HTML drag and drop to a target out of view, and a slider by the pointer", async () => {
  await s.show(`<input id=r type=range value=50 style=width:200px><span id=max>max</span>
    <p id=a draggable=true ondragstart="event.dataTransfer.setData('text/plain', 'fern')">Fern</p><div style=height:3000px></div>
    <p id=z ondragover="event.preventDefault()" ondrop="log.push(event.dataTransfer.getData('text/plain')); return false">Basket</p>`);
  await s.call("page_drag", { from: "#r", to: "#max" });
  assert.equal(await s.value("r.value"), "100");
  await s.call("page_drag", { from: "#a", to: "#z" });
  await s.logged("fern");
});

test("a label's link does not take the click that is meant for its checkbox", async () => {
  await s.show(
    `<label><input id=box type=checkbox hidden>I <a href=#terms onclick="log.push('link')">accept the terms and conditions</a> ok</label>`,
  );
  await s.call("page_click", { ref: await s.ref("terms and conditions ok") });
  assert.deepEqual(await s.value("[box.checked, log]"), [true, []]);
});

test("the second press of a double click does not go to a neighbour that has moved up", async () => {
  const row = (name) =>
    `<p><button class=delete onclick="log.push('${name}'); parentNode.remove()">Delete ${name}</button>`;
  await s.show(row("a") + row("b"));
  await s.call("page_click", { name: "Delete a", count: 2 });
  await s.logged("a");
});

test("a button that is pushed away by leaving a field is clicked where it has gone", async () => {
  await s.show(
    `<input id=f onblur="hint.hidden = false"><p id=hint hidden style=height:90px>Too short</p><p>${BUTTON}`,
  );
  await s.call("page_fill", { selector: "#f", text: "x" });
  await s.call("page_click", B);
  await s.logged("b");
});

test("a button that moves itself as it is pressed is pressed once", async () => {
  await s.show(
    `<input id=f><p><button id=b onmousedown="log.push('b'); style.marginTop = log.length * 90 + 'px'">Go</button>`,
  );
  await s.call("page_fill", { selector: "#f", text: "x" });
  await s.call("page_click", B);
  await s.logged("b");
});
