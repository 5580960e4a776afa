// What the worker tells the popup and the toolbar button, and what the popup may ask of it.

export type LinkStatus =
  | { kind: "starting" | "unreachable" | "stranger" | "unpaired" | "offered" | "rejected" }
  | { kind: "refused"; reason: string }
  | { kind: "connected"; paused: boolean; waiting: number };

export type Status = {
  link: LinkStatus;
  instanceId: string;
  /** The name that the daemon last gave this browser. */
  name: string | undefined;
  address: string;
  defaultAddress: string;
  paired: boolean;
  checkingCode: boolean;
  codeError: string | undefined;
  /** Whether the approval window is open. */
  asking: boolean;
};

export type PopupRequest = { code: string } | { address: string } | { paused: boolean } | { review: true };

export type Description = { tone: "good" | "attention" | "broken" | "idle"; headline: string; detail: string };

/** Names the state of the link and, where it is broken, the remedy. */
export function describe({ link, address, instanceId }: Status): Description {
  switch (link.kind) {
    case "starting":
      return { tone: "idle", headline: "Connecting…", detail: `Looking for sctl at ${address}.` };
    case "unreachable":
      return {
        tone: "broken",
        headline: "sctl is not running",
        detail: `Nothing answers at ${address}. Start the sctl app, or run “sctl serve”. This browser will find it.`,
      };
    case "stranger":
      return {
        tone: "broken",
        headline: "Another program has sctl’s address",
        detail: `What answers at ${address} is not sctl. Quit that program, or change the address below.`,
      };
    case "unpaired":
      return {
        tone: "attention",
        headline: "Not paired yet",
        detail: "Choose “Pair a browser” in the sctl app, or run “sctl connect” and enter its code here.",
      };
    case "offered":
      return {
        tone: "attention",
        headline: "Ready to pair",
        detail: `Click “Pair” in the sctl app, or enter the code here. This browser’s ID begins with ${instanceId.slice(0, 4)}.`,
      };
    case "rejected":
      return {
        tone: "broken",
        headline: "sctl does not know this browser",
        detail:
          "It was forgotten, or sctl is using another data directory. Choose “Pair a browser” in the sctl app, or run “sctl connect”.",
      };
    case "refused":
      return { tone: "broken", headline: "sctl cannot take this browser yet", detail: link.reason };
    case "connected":
      if (link.paused) {
        return { tone: "attention", headline: "Paused", detail: "No agent can use your browsers until you resume." };
      }
      if (link.waiting > 0) {
        const requests = link.waiting === 1 ? "1 request is" : `${link.waiting} requests are`;
        return { tone: "attention", headline: "Waiting for you", detail: `${requests} waiting for your answer.` };
      }
      return { tone: "good", headline: "Connected", detail: "Agents can work in this browser." };
  }
}
