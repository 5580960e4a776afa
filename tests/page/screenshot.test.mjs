import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { temporaryDirectory, until } from "../support/stack.mjs";
import { sharedBrowser } from "./support.mjs";

// A dense display, so that no test passes by taking device pixels for CSS pixels.
const s = sharedBrowser({ chromiumArgs: ["--force-device-scale-factor=2", "--window-size=600,440"] });
const [RED, GREEN, BLUE] = ["255,0,0", "0,128,0", "0,0,255"];
const box = (color, style = "") =>
  `<div id=box role=img aria-label=Box style="width:80px;height:40px;background:${color};${style}"></div>`;

/** Takes a screenshot, and has the page decode it: its size, and the colours near its first and last corner. */
async function shoot(args) {
  const { image, ...result } = await s.call("page_screenshot", args);
  const decoded = await s.value(`
    const bitmap = await createImageBitmap(new Blob([Uint8Array.from(atob("${image.data}"), (c) => c.charCodeAt())]));
    const { width, height } = bitmap, canvas = new OffscreenCanvas(width, height).getContext("2d");
    canvas.drawImage(bitmap, 0, 0);
    const at = (x, y) => canvas.getImageData(x, y, 1, 1).data.slice(0, 3).join();
    ({ width, height, corners: [at(2, 2), at(width - 3, height - 3)] })`);
  assert.equal(image.mimeType, result.mimeType);
  return { ...result, ...decoded };
}

test("pictures its own tab while another is in front", async () => {
  await s.call("tabs_open", { url: s.site.page("<body style=background:red>") });
  await s.open("<body style=background:blue>");
  const { width, scale, corners, mimeType } = await shoot();
  assert.deepEqual(
    [width, scale, corners, mimeType],
    [2 * (await s.value("innerWidth")), 2, [BLUE, BLUE], "image/png"],
  );
  assert.equal((await shoot({ format: "jpeg", quality: 30 })).mimeType, "image/jpeg");
  for (const args of [{ quality: 50 }, { full: true, selector: "body" }])
    await s.refuses("page_screenshot", args, "INVALID_REQUEST");
});

test("a still page in the background yields picture after picture", async () => {
  await s.open(box("green"));
  for (const args of [{ full: true }, { selector: "#box" }, { full: true }]) await s.call("page_screenshot", args);
  assert.deepEqual((await shoot({ selector: "#box" })).corners, [GREEN, GREEN]);
});

test("a full page is scaled for a model, and saved whole by the command line", async () => {
  const tabId = await s.show(`<body style="margin:0;height:3000px;background:linear-gradient(red 50%,green 50%)">`);
  const { height, scale, corners } = await shoot({ full: true });
  assert.ok(height <= 2000 && height > 1990, `${height}`);
  assert.ok(Math.abs(scale - height / 3000) < 0.001);
  assert.deepEqual(corners, [RED, GREEN]);
  const file = join(temporaryDirectory("shot"), "page.png");
  const { status, stderr } = await s.cli("page", "screenshot", "--tab", String(tabId), "--full", "--file", file);
  assert.equal(status, 0, stderr);
  assert.equal(readFileSync(file).readUInt32BE(20), 6000);
});

test("pictures an element's box, also far down in a cross-site frame", async () => {
  const far = "margin:900px 0 0 70px";
  for (const html of [box("green", far), s.frame(box("green", far), "b.test", `${far};border:5px solid;padding:7px`)]) {
    await s.show(html);
    const { width, height, corners } = await shoot({ ref: await s.ref("Box") });
    assert.deepEqual([width, height, corners], [160, 80, [GREEN, GREEN]]);
  }
  await s.show(box("green", "height:900px"));
  assert.deepEqual((await shoot({ selector: "#box" })).corners, [GREEN, GREEN]);
  await s.show(box("green", "display:none"));
  await s.timesOut("page_screenshot", { selector: "#box" }, /not visible/);
});

test("a picture that is too large says how to ask for less", async () => {
  await s.show(`<body style=margin:0><canvas id=c width=2000 height=2000 style=width:1000px></canvas><script>
    const noise = new ImageData(2000, 2000);
    noise.data.forEach((_, index) => noise.data[index] = index % 4 === 3 ? 255 : Math.random() * 256);
    c.getContext("2d").putImageData(noise, 0, 0)</script>`);
  await s.refuses("page_screenshot", { full: true }, "PAYLOAD_TOO_LARGE", /jpeg/);
});

test("emulates a size, a phone and a colour scheme, until reset", async () => {
  await s.show(
    `<div style=height:3000px></div><button id=b style=margin-left:800px onclick="log.push('b')">Go</button>`,
  );
  const look = () =>
    s.value("[innerWidth, matchMedia('(prefers-color-scheme: dark)').matches, navigator.maxTouchPoints > 0]");
  const before = await look();
  await s.call("page_emulate", { width: 1400, height: 500, colorScheme: "dark" });
  assert.deepEqual(await look(), [1400, true, false]);
  assert.ok((await shoot()).width <= 2000);
  await s.call("page_emulate", { width: 390, mobile: true });
  assert.deepEqual(await look(), [980, true, true]);
  await s.call("page_click", { selector: "#b" });
  await s.logged("b");
  await s.call("page_emulate", { reset: true });
  await until(async () => (await look()).join() === before.join());
  await s.refuses("page_emulate", {}, "INVALID_REQUEST");
});

test("on a zoomed page, a point of the picture divided by its scale is the point to click", async () => {
  const inner = `<button onclick="textContent = 'Hit'" style=margin:30px>Inner</button>`;
  const tabId = await s.show(
    box("green", "position:absolute;left:200px;top:30px").replace("<div", `<div onclick="log.push(event.clientX)"`) +
      s.frame(inner, "b.test", "margin-top:400px"),
    { host: "zoomed.test" },
  );
  const worker = await s.browser.cdp.attach((target) => target.type === "service_worker");
  await worker.evaluate(`chrome.tabs.setZoom(${tabId}, 1.5)`);
  await until(async () => (await s.value("devicePixelRatio")) === 3);
  const { scale } = await shoot();
  assert.ok(Math.abs(scale - 3) < 0.01, `${scale}`);
  await s.call("page_click", { x: 720 / scale, y: 150 / scale });
  assert.ok(Math.abs((await s.value("log[0]")) - 240) <= 1);
  const { width, height, corners } = await shoot({ selector: "#box" });
  assert.deepEqual([width, height, corners], [240, 120, [GREEN, GREEN]]);
  assert.match((await s.call("page_click", { ref: await s.ref("Inner") })).changes, /Hit/);
});
