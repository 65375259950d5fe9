// Uses the inventory's page as a reader would. tests/cli/outside/browser.rs makes the page and starts this.
import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";

const [file, hostile] = process.argv.slice(2);
const browser = await createRequire(import.meta.url)("puppeteer-core").launch({
  executablePath: execSync("command -v chromium").toString().trim(),
  pipe: true,
  args: ["--disable-background-networking", ...(process.getuid?.() === 0 ? ["--no-sandbox"] : [])],
});
try {
  const page = await browser.newPage();
  const [requests, faults] = [[], []];
  page.on("request", (request) => requests.push(request.url()));
  for (const event of ["pageerror", "console", "dialog"]) page.on(event, (fault) => faults.push(fault.text?.() ?? String(fault)));
  await page.goto(pathToFileURL(file).href);
  const texts = (selector) => page.$$eval(selector, (all) => all.map((each) => each.textContent));
  const rows = (section) => texts(`${section} .opener`);
  const search = async (section, text) => {
    await page.click(`${section} input`, { count: 3 });
    await page.keyboard.press("Backspace");
    await page.keyboard.type(text);
  };

  assert.equal((await rows("#components")).length, 11);
  assert.equal((await rows("#repositories")).length, 25, "5,000 repositories are not all in the document");
  assert.equal((await rows("#repositories"))[0], "api", "the worst comes first");
  await page.click("#repositories > .more");
  assert.equal((await rows("#repositories")).length, 125);
  await search("#repositories", "copy/4999");
  assert.deepEqual(await rows("#repositories"), ["copy/4999"]);

  await search("#components", "ACME");
  assert.deepEqual(await rows("#components"), ["npm:acme-mcp", "pypi:acme-notes"]);
  await page.click("#components th button");
  await page.click("#components th button");
  assert.deepEqual(await rows("#components"), ["pypi:acme-notes", "npm:acme-mcp"]);
  await search("#components", "");
  await page.select("#components [name=kind]", "skill");
  assert.deepEqual(await rows("#components"), ["skill:deploy"]);
  await page.select("#components [name=kind]", "");
  await page.select("#components [name=risk]", "affected");
  assert.deepEqual(await rows("#components"), ["npm:mcp-remote"]);
  await page.select("#components [name=risk]", "");

  await search("#components", "program:demo");
  await page.focus("#components th:last-child button");
  await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  assert.ok((await texts("#components .opened")).join().includes(hostile), "a row opens by keyboard, and a name stays text");
  await page.keyboard.press("Enter");
  assert.deepEqual(await texts("#components .opened"), []);

  await page.click(".concerns button");
  assert.deepEqual(await rows("#repositories"), ["api"]);
  await page.click("#repositories .opener");
  assert.equal((await page.$$(".column")).length, 2);
  await page.setViewport({ width: 360, height: 740 });
  assert.equal(await page.evaluate("document.documentElement.scrollWidth"), 360, "a phone does not scroll sideways");

  assert.deepEqual(await page.$$("img"), []);
  assert.deepEqual(requests.filter((url) => url !== "data:,"), [pathToFileURL(file).href]);
  assert.deepEqual(faults, []);
  console.log("all steps passed");
} finally {
  await browser.close();
}
