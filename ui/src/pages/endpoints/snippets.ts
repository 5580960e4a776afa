import type { EndpointUrls } from "../../bindings.ts";

export interface Library {
  name: string;
  url: string;
  /** A whole script, for a `.mjs` file. */
  snippet: string;
}

const visit = `await page.goto("https://example.com/");
console.log(await page.title());
await page.close();`;

export function libraries({ httpUrl, wsUrl }: EndpointUrls): Library[] {
  const playwright = `import { chromium } from "playwright-core";

const browser = await chromium.connectOverCDP("${httpUrl}");
const page = await browser.contexts()[0].newPage();
${visit}
await browser.close(); // Only disconnects.
`;
  const puppeteer = `import puppeteer from "puppeteer-core";

const browser = await puppeteer.connect({
  browserWSEndpoint: "${wsUrl}",
  defaultViewport: null, // Or it resizes your tabs.
});
const page = await browser.newPage();
${visit}
await browser.disconnect();
`;
  return [
    { name: "Playwright", url: httpUrl, snippet: playwright },
    { name: "Puppeteer", url: wsUrl, snippet: puppeteer },
  ];
}

export function masked(url: string): string {
  return url.replace(/[0-9a-f]{32}/g, "••••••••");
}
