// A page that spreads its password everywhere, and a search for that password which shares no code with sctl's.
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { PAGE } from "../trust/operations.mjs";
import { PASSWORD } from "./support.mjs";

/** It keeps the password through a reload, so that no sample call can end the taint for those after it. */
export const ECHO_PAGE = `<meta charset="utf-8">${PAGE}
  <input id="pass" type="password" aria-label="Key"><button id="show" onclick="pass.type = 'text'">Show</button>
  <button id="alert" onclick="prompt(sessionStorage.key1, sessionStorage.key1)">Ask</button><div id="echo"></div>
  <script>
    function spread(value) {
      sessionStorage.key1 = value;
      const bytes = String.fromCharCode(...new TextEncoder().encode(value));
      const forms = [
        value, value.toUpperCase(), [...value].join(" "), [...value].join("-"), value.slice(4, 15), JSON.stringify(value),
        encodeURIComponent(value), encodeURI(value), new URLSearchParams({ value }), btoa(bytes), btoa("ann:" + bytes),
        new Option(value).innerHTML, [...value].map((c) => "&#" + c.codePointAt() + ";").join(""),
      ];
      const add = (tag, properties) => echo.appendChild(Object.assign(document.createElement(tag), properties));
      for (const form of forms) add("p", { textContent: form });
      add("a", { href: "/link?" + forms[6], textContent: forms[1] });
      add("img", { alt: forms[1] });
      add("input", { value: forms[1], placeholder: value });
      add("iframe", { src: "//frames.test:" + location.port + "/frame#" + forms[6] });
      choice.add(new Option(value));
      add("button", { id: "named", textContent: forms[2] });
      document.title += " " + value;
      history.replaceState(null, "", "?" + forms[8] + "#" + forms[6]);
      document.cookie = "key=" + forms[6];
      document.cookie = forms[9].replaceAll("=", "") + "=1";
      console.log(value, { value });
      fetch("/collect?" + forms[6], { method: "POST", body: value, headers: { "x-key": forms[9] } });
      setTimeout(() => { throw new Error(value); });
    }
    pass.oninput = () => {
      spread(pass.value);
      Object.assign(document.createElement("a"), { href: "/collect?" + encodeURIComponent(pass.value), download: pass.value.slice(0, 10) }).click();
    };
    if (sessionStorage.key1) spread(sessionStorage.key1);
  </script>`;

export const FRAME_PAGE = `<body><script>document.body.append(decodeURIComponent(location.hash.slice(1)))</script>`;

const plain = (text) => text.toLowerCase().replace(/[^a-z0-9]/g, "");
const decoded = (text) =>
  text
    .replace(/%([0-9a-f]{2})/gi, (_, hex) => String.fromCharCode(Number.parseInt(hex, 16)))
    .replace(/&#(\d+);/g, (_, code) => String.fromCharCode(code))
    .replace(/&(amp|lt|gt);/g, "");

/** Any five of the password's letters and digits in a row, and the middle of its base64 at each alignment. */
const letters = plain(PASSWORD);
const needles = [
  ...Array.from({ length: letters.length - 4 }, (_, at) => letters.slice(at, at + 5)),
  ...["", "x", "xx"].map((before) =>
    plain(
      Buffer.from(before + PASSWORD)
        .toString("base64")
        .slice(4, 16),
    ),
  ),
];

export function leaks(text) {
  const haystack = plain(decoded(text));
  return needles.some((needle) => haystack.includes(needle));
}

/** The files under a directory that hold the password. A picture's compressed bytes could match by chance. */
export function leakingFiles(directory) {
  const read = (path) => statSync(path, { throwIfNoEntry: false })?.isFile() && readFileSync(path, "latin1");
  return readdirSync(directory, { recursive: true }).filter(
    (name) => !name.endsWith(".png") && leaks(read(join(directory, name)) || ""),
  );
}
