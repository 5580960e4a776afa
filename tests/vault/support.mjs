// A stack with an HTTPS site, and a credential broker that drives `sctl vault`.
import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { connect } from "node:net";
import { createServer } from "node:tls";
import { binary, run, startDaemon, startStack, until } from "../support/stack.mjs";

export const PASSWORD = "Kx7&vQ2 zR<9w'Lm4+é";
export const USERNAME = "ann.marked@shop.test";
export const CODE = "804617";

export const FORM = `<input id="user" type="email" aria-label="Email"><input id="pass" type="password" aria-label="Key">
  <input id="code" inputmode="numeric" aria-label="Code">`;

/** Puts TLS in front of a test site. The browser needs `--ignore-certificate-errors`. */
export async function startTls(site) {
  const selfSigned = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout - -subj /CN=test";
  const { stdout: pem } = await run("openssl", selfSigned.split(" "));
  const sockets = new Set();
  const server = createServer({ key: pem, cert: pem }, (socket) => {
    const plain = connect(site.port, "127.0.0.1").on("error", () => socket.destroy());
    socket
      .on("error", () => plain.destroy())
      .pipe(plain)
      .pipe(socket);
  }).on("connection", (socket) => sockets.add(socket));
  await once(server.listen(0, "127.0.0.1"), "listening");
  const origin = (host) => `https://${host}:${server.address().port}`;
  return {
    origin,
    page: (html, host) => origin(host) + new URL(site.page(html)).pathname,
    stop() {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}

/** Runs `sctl vault`, which must print one receipt and nothing else. */
export async function drive(daemon, request, { args = [], program = binary("sctl"), env } = {}) {
  const input = typeof request === "string" ? request : JSON.stringify(request);
  const { status, stdout, stderr } = await run(program, [...daemon.flags, "vault", ...args], { input, env });
  assert.deepEqual([status, stderr, stdout.split("\n").length], [0, "", 2], stdout);
  return JSON.parse(stdout);
}

export const fresh = () => ({ request_id: randomUUID(), deadline: Math.floor(Date.now() / 1000) + 100 });

const unverified = { verification: "not_verified", action_may_have_run: false };
export const failed = (code) => ({ status: "failed", input_attempted: false, ...unverified, code });
export const uncertain = (code, action_may_have_run = false) => ({
  ...failed(code),
  status: "indeterminate",
  input_attempted: true,
  action_may_have_run,
});
export const FILLED = {
  status: "completed",
  verification: "filled",
  input_attempted: true,
  action_may_have_run: false,
};
export const SUBMITTED = { ...FILLED, verification: "submitted", action_may_have_run: true };
export const RECOVERED = { ...failed("closed_target_recovered"), status: "completed" };

/** What a broker does, for the `daemon` and the paired `browser` that `parts` has at the time. */
export function broker(parts, origin) {
  const destination = (tab) => ({ browser: parts.browser.info.name, tab_id: tab.targetId });
  return {
    fill(tab, field, element, value, { origins = [origin], env, ...more } = {}) {
      const request = { version: 2, ...fresh(), destination: { ...destination(tab), origins, element }, field, value };
      return drive(parts.daemon, { ...request, ...more }, { env });
    },
    submit(tab, { env, selectors, ...more } = {}) {
      const fields = { username: "#user", password: "#pass", ...selectors };
      const form = { ...destination(tab), origin, fields, submit: "#go" };
      const request = { version: 1, ...fresh(), destination: form, fields: { username: USERNAME, password: PASSWORD } };
      return drive(parts.daemon, { ...request, ...more }, { env });
    },
    recover: (tab, { env, ...more } = {}) =>
      drive(
        parts.daemon,
        { version: 1, destination: { ...destination(tab), origin, ...more } },
        { args: ["--recover"], env },
      ),
  };
}

export async function startVaultStack(options) {
  const s = await startStack({ tools: "all", chromiumArgs: ["--ignore-certificate-errors"], ...options });
  const tls = await startTls(s.site);
  const origin = tls.origin("id.shop.test");
  const stop = s.stop;
  return Object.assign(s, broker(s, origin), {
    origin,
    tls,
    page: (html, host = "id.shop.test") => tls.page(html, host),
    /** Opens a tab directly at a page, as a sign-in wants it. */
    async signInTab(html, host) {
      const url = s.page(html, host);
      const tab = { ...(await s.call("tabs_open", { url, background: true })), url };
      await s.call("page_wait", { tabId: tab.tabId, url });
      await s.call("page_wait", { tabId: tab.tabId, load: "load" });
      return tab;
    },
    /** Looks at a tab past sctl, as the person does. */
    async peek({ targetId }, expression) {
      const page = await s.browser.cdp.attach((target) => target.targetId === targetId);
      return page.evaluate(expression).finally(page.detach);
    },
    async closeByHand({ targetId }) {
      await s.browser.cdp.send("Target.closeTarget", { targetId });
      const isOpen = ({ targetInfos }) => targetInfos.some((target) => target.targetId === targetId);
      await until(async () => !isOpen(await s.browser.cdp.send("Target.getTargets")));
    },
    async restart() {
      await s.daemon.stop("SIGKILL");
      s.daemon = await startDaemon({ dataDir: s.daemon.dataDir, address: s.daemon.address });
      await until(async () => (await s.daemon.json("status")).browsers[0].online);
    },
    async stop() {
      tls.stop();
      await stop();
    },
  });
}
