// Each tool over MCP, in both dialects.
import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";
import { startSite, until } from "../support/stack.mjs";
import { DIALECTS, quotes, startScene, userscript } from "./support.mjs";

const site = await startSite();
after(() => site.stop());

function served(name, code) {
  site.route(`/${name}.user.js`, (_, response) => response.end(code));
  return `http://127.0.0.1:${site.port}/${name}.user.js?token=secret`;
}

for (const [dialect, name] of Object.entries(DIALECTS)) {
  describe(dialect, () => {
    let s;
    before(async () => {
      s = await startScene(name);
    });
    after(() => s.stop());

    test("a script is installed, listed, read, searched, edited, turned off and deleted", async () => {
      const code = userscript("Life", "one();\ntwo();\n");
      const { uuid, ...installed } = await s.approved(s.call("scripts_install_request", { code }));
      assert.deepEqual(installed, { name: "Life", enabled: true });
      const listing = await s.call("scripts_list");
      assert.deepEqual(listing, JSON.parse(JSON.stringify(await s.cat.library.handle("scripts.list"))));
      const metadata = await s.call("scripts_metadata_get", {
        uuid: uuid.toUpperCase(),
        scriptcat: name ?? "scriptcat",
      });
      assert.deepEqual([metadata.matches, metadata.contentTrust], [["https://a.test/*"], listing.contentTrust]);

      const source = await s.approved(s.call("scripts_source_get", { uuid }));
      assert.deepEqual([source.code, source.contentTrust], [code, "untrusted-user-script-source"]);
      assert.equal((await s.approved(s.call("scripts_source_get", { uuid, startLine: 8, endLine: 8 }))).code, "two();");
      const search = { uuid, query: "^T", mode: "regex", ignoreCase: true, contextLines: 1, maxMatches: 1 };
      const { matches } = await s.approved(s.call("scripts_source_grep", search));
      assert.deepEqual(matches, [{ lineNumber: 8, line: "two();", before: ["one();"], after: [""] }]);

      const edits = [
        { oldText: "one();\n", newText: "" },
        { oldText: "two", newText: "null", replaceAll: true },
      ];
      await s.approved(s.call("scripts_edit_request", { uuid, edits }));
      assert.equal(s.cat.library.scripts.get(uuid).code, userscript("Life", "null();\n"));
      assert.equal((await s.approved(s.call("scripts_toggle_request", { uuid, enable: false }))).enabled, false);
      assert.deepEqual(await s.approved(s.call("scripts_delete_request", { uuid })), { uuid, deleted: true });
      assert.equal((await s.fails("scripts_metadata_get", { uuid })).code, "NOT_FOUND");

      const row = await s.audited({ operation: "scripts_delete_request", outcome: "ok" });
      assert.deepEqual(
        [row.client, row.browser, row.summary, row.decision],
        ["test-client", name ?? "scriptcat", "Delete the userscript “Life”", "allowed in ScriptCat"],
      );
      assert.equal(s.cat.requests("scripts.delete.request")[0].params.clientId, "test-client");
      assert.doesNotMatch(JSON.stringify(await s.daemon.json("audit")) + s.daemon.log(), /two\(\)|\^T/);
    });

    test("each request that asks sends progress, and can be rejected", async () => {
      const { uuid } = s.cat.library.put(userscript("Kept"));
      for (const [tool, args] of [
        ["scripts_source_get", { uuid }],
        ["scripts_source_grep", { uuid, query: "run" }],
        ["scripts_install_request", { code: userscript("Kept too") }],
        ["scripts_edit_request", { uuid, edits: [{ oldText: "run", newText: "walk" }] }],
        ["scripts_toggle_request", { uuid, enable: false }],
        ["scripts_delete_request", { uuid }],
      ]) {
        let progress;
        const failed = s.fails(tool, args, { onprogress: ({ message }) => (progress = message) });
        assert.match(await until(() => progress), /userscript “Kept.*in the tab that ScriptCat/);
        assert.equal((await s.rejected(failed)).code, "USER_REJECTED");
        await s.audited({ operation: tool, outcome: "USER_REJECTED", decision: "denied by you" });
      }
    });

    test("running and logs need a newer ScriptCat", async () => {
      const { uuid } = s.cat.library.put(userscript("Job", "", ["@background"]));
      if (name) {
        assert.equal((await s.call("scripts_run", { uuid, timeoutMs: 5000 })).status, "complete");
        assert.equal((await s.call("scripts_run", { uuid, wait: false })).status, "running");
        const { logs, truncated } = await s.call("scripts_logs", {
          uuid,
          since: 0,
          severity: "info",
          text: "r",
          limit: 1,
        });
        assert.deepEqual([logs.length, truncated], [1, true]);
        return;
      }
      for (const tool of ["scripts_run", "scripts_logs"]) {
        const { code, message } = await s.fails(tool, { uuid });
        assert.deepEqual([code, /upgrade ScriptCat/.test(message)], ["METHOD_NOT_FOUND", true]);
      }
    });

    test("nothing that would close the socket is sent, so a pending approval lives on", async () => {
      const { uuid } = s.cat.library.put(userscript("Patient"));
      const waiting = s.call("scripts_toggle_request", { uuid, enable: false });
      await s.cat.prompt();
      const sent = () => s.cat.frames.filter((frame) => frame.method?.startsWith("scripts.")).length;
      const sentBefore = sent();
      const edit = { oldText: "a", newText: "b" };
      for (const [tool, args, fault] of [
        ["scripts_list", { all: true }, /unknown argument all/],
        ["scripts_metadata_get", {}, /uuid is required/],
        ["scripts_metadata_get", { uuid: "Patient" }, /not the uuid of a script/],
        ["scripts_metadata_get", { uuid: "01890a5d-ac96-774b-bcce-b302099a8057" }, /not the uuid/],
        ["scripts_metadata_get", { uuid: "01890a5d-ac96-474b-ccce-b302099a8057" }, /not the uuid/],
        ["scripts_source_get", { uuid, startLine: 2 }, /both startLine and endLine/],
        ["scripts_source_get", { uuid, startLine: 0, endLine: 2 }, /both startLine and endLine/],
        ["scripts_source_get", { uuid, startLine: 3, endLine: 2 }, /not be after/],
        ["scripts_source_get", { uuid, startLine: 1.5, endLine: 2 }, /whole number/],
        ["scripts_source_get", { uuid, maxBytes: 1 }, /unknown argument maxBytes/],
        ["scripts_source_grep", { uuid, query: "" }, /must not be empty/],
        ["scripts_source_grep", { uuid, query: "a", mode: "glob" }, /one of text, regex/],
        ["scripts_source_grep", { uuid, query: "a", contextLines: -1 }, /at least 0/],
        ["scripts_source_grep", { uuid, query: "a", maxMatches: 201 }, /at most 200/],
        ["scripts_install_request", {}, /exactly one/],
        ["scripts_install_request", { url: "https://a.test/", code: "a" }, /exactly one/],
        ["scripts_install_request", { url: "file:///a.user.js" }, /must begin with http/],
        ["scripts_install_request", { code: "run();" }, /header is missing/],
        ["scripts_install_request", { code: userscript("a").replace("/UserScript", "") }, /never closed/],
        ["scripts_install_request", { code: userscript("a").replace("@name ", "@title ") }, /no `\/\/ @name`/],
        ["scripts_edit_request", { uuid, edits: [] }, /at least one item/],
        ["scripts_edit_request", { uuid, edits: [{ ...edit, all: true }] }, /unknown argument/],
        ["scripts_edit_request", { uuid, edits: [{ ...edit, newText: null }] }, /newText is required/],
        ["scripts_edit_request", { uuid, edits: [{ ...edit, oldText: "" }] }, /must not be empty/],
        ["scripts_toggle_request", { uuid, enable: "yes" }, /type boolean/],
        ["scripts_run", { uuid, timeoutMs: 240_001 }, /at most 240000/],
        ["scripts_logs", { uuid, since: -1 }, /at least 0/],
      ]) {
        const { code, message } = await s.fails(tool, args);
        assert.equal(code, "INVALID_REQUEST", message);
        assert.match(message, fault);
      }
      assert.equal((await s.fails("scripts_install_request", { code: `${quotes()} ` })).code, "PAYLOAD_TOO_LARGE");
      assert.equal(sent(), sentBefore);
      assert.equal((await s.approved(waiting)).enabled, false);

      const loose = {
        uuid,
        query: "run",
        mode: null,
        ignoreCase: "true",
        contextLines: "0",
        maxMatches: 0,
        scriptcat: "",
      };
      await s.approved(s.call("scripts_source_grep", loose));
      const { input } = s.cat.requests("scripts.source.grep").at(-1).params;
      assert.deepEqual(input, { uuid, query: "run", ignoreCase: true, contextLines: 0 });
    });

    test("an install over an existing script says so", async () => {
      const { uuid } = s.cat.library.put(userscript("Twin"));
      const next = (version) => userscript("Twin").replace("1.0", version);
      for (const [args, notice, old] of [
        [{ code: next("2.0") }, /replace the userscript “Twin”/, "1.0"],
        [{ url: served("twin", next("3.0")) }, /from 127\.0\.0\.1, which replaces any of the same name/, "2.0"],
      ]) {
        let progress;
        const install = s.call("scripts_install_request", args, { onprogress: ({ message }) => (progress = message) });
        assert.match(await until(() => progress), notice);
        const result = await s.approved(install);
        assert.deepEqual([result.uuid, result.replaced.name, result.replaced.version], [uuid, "Twin", old]);
      }
      await s.audited({ summary: "Replace the userscript “Twin”", site: "127.0.0.1", outcome: "ok" });
      assert.doesNotMatch(JSON.stringify(await s.daemon.json("audit")), /secret/);
      const job = await s.fails("scripts_install_request", { code: userscript("Twin", "", ["@background"]) });
      assert.match(job.message, /^an installed script has this @name/);
    });

    test("what ScriptCat calls an internal error gets a likely cause", async () => {
      const { uuid } = s.cat.library.put(userscript("Fragile"));
      const edits = [{ oldText: "@name ", newText: "@title " }];
      assert.match((await s.fails("scripts_edit_request", { uuid, edits })).message, /header whole/);
      const url = served("page", "<html>");
      assert.match(
        (await s.fails("scripts_install_request", { url })).message,
        /download the URL, and the script's header/,
      );
    });

    test("a 2 MiB script full of quotes reads back byte for byte", async () => {
      const code = quotes();
      const { uuid } = await s.approved(s.call("scripts_install_request", { code }));
      const { stdout } = await s.approved(s.daemon.cli("get", uuid, "-o", "source"));
      assert.ok(stdout === code);
      assert.ok((await s.approved(s.call("scripts_source_get", { uuid, startLine: 1, endLine: 1e12 }))).code === code);
      assert.equal((await s.approved(s.fails("scripts_source_get", { uuid }))).code, "PAYLOAD_TOO_LARGE");
      assert.equal(s.cat.requests("scripts.source.get").at(-1).params.input.maxBytes, 65536);
    });
  });
}
