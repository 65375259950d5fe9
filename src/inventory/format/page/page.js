// Builds the page from the inventory that stands in it as JSON. Every value enters the document as a text node, and never as markup.

/** @typedef {"critical" | "high" | "medium" | "low"} Severity */
/** @typedef {Record<Severity, number>} Counts */
/** @typedef {{id: string, status: string}} Advisory */
/** @typedef {{repository: string, file: string, name: string, version: ?string, range?: string, pinned: ?boolean, advisories?: Advisory[]}} Use */
/** @typedef {{kind: string, id: string, capabilities: string[], uses: Use[]}} Component */
/** @typedef {{rule: string, severity: Severity, file: string, line: number, message: string}} Finding */
/** @typedef {{name: string, commit: ?string, status: string, archived: boolean, problem?: string, notices?: string[], counts: Counts, findings: Finding[]}} Repository */
/** @typedef {{date: string, complete: boolean, repositories: number, findings: Counts, pinned: number, unpinned: number}} Totals */
/** @typedef {{repository: string, before: Counts, after: Counts}} Shift */
/** @typedef {{since: string, new_components: Component[], gone_components: Component[], new_repositories: string[], gone_repositories: string[], better: Shift[], worse: Shift[], history: Totals[]}} Trend */
/** @typedef {{severity: Severity, title: string, repositories: string[]}} Concern */
/** @typedef {{complete: boolean, date: string, package?: string, gaps: string[], notices: string[], repositories: Repository[], components: Component[], trend?: Trend, totals: Totals, concerns: Concern[]}} Inventory */
/** @typedef {Node | string} Content */
/**
 * A column of a table. `rank` is what it sorts by, and `unit` follows its cell on a phone, where the heading is out of sight.
 * @template Row
 * @typedef {{title: string, cell: (row: Row) => Content[], rank: (row: Row) => string | number[], unit?: string}} Column
 */

/** @type {Severity[]} */
const SEVERITIES = ["critical", "high", "medium", "low"];
/** Rows are added this many at a time, which keeps the page quick however many there are. */
const PAGE = 25;

/** @type {Inventory} */
const inventory = JSON.parse(find("#data").textContent ?? "");

/** @param {string} selector @param {ParentNode} within @returns {HTMLElement} */
function find(selector, within = document) {
  return /** @type {HTMLElement} */ (within.querySelector(selector));
}

/** @param {string} selector @returns {HTMLInputElement} */
function control(selector) {
  return /** @type {HTMLInputElement} */ (find(selector));
}

/** @param {string} tag @param {string} classes @param {...Content} content @returns {HTMLElement} */
function make(tag, classes, ...content) {
  const element = document.createElement(tag);
  if (classes) element.className = classes;
  element.append(...content);
  return element;
}

/** @param {string} classes @param {() => void} action @param {...Content} content @returns {HTMLElement} */
function button(classes, action, ...content) {
  const element = make("button", classes, ...content);
  element.addEventListener("click", action);
  return element;
}

/** @param {string} tone @param {string} text @returns {HTMLElement} */
function tag(tone, text = tone.replaceAll("-", " ")) {
  return make("span", `tag ${tone}`, text);
}

/** A message has scanned text between backticks. @param {string} message @returns {HTMLElement} */
function prose(message) {
  return make("span", "", ...message.split("`").map((piece, index) => (index % 2 ? make("code", "", piece) : piece)));
}

/** @param {number} value @returns {string} */
function figure(value) {
  return value.toLocaleString("en");
}

/** @param {number} count @returns {string} */
function repositoriesText(count) {
  return `${figure(count)} ${count === 1 ? "repository" : "repositories"}`;
}

/** @param {Counts} counts @returns {HTMLElement[]} */
function countTags(counts) {
  return SEVERITIES.filter((severity) => counts[severity]).map((severity) => tag(severity, `${figure(counts[severity])} ${severity}`));
}

/** @param {Totals} totals @returns {string} */
function pinnedShare({ pinned, unpinned }) {
  return pinned + unpinned ? `${Math.floor((100 * pinned) / (pinned + unpinned))}%` : "–";
}

/**
 * Fills `list` with the first of `items`, and has `more` add the next ones.
 * @template Item
 * @param {HTMLElement} list @param {HTMLElement} more @param {Item[]} items @param {(item: Item) => HTMLElement} render @param {number} first
 */
function paged(list, more, items, render, first = PAGE) {
  let shown = 0;
  const add = (/** @type {number} */ count) => {
    const added = items.slice(shown, shown + count).map(render);
    list.append(...added);
    shown += added.length;
    more.hidden = shown === items.length;
    more.textContent = `Show more (${figure(items.length - shown)} left)`;
    return added;
  };
  list.replaceChildren();
  // The button may be gone after the click, so the keyboard's place moves to what it added.
  more.onclick = () => add(4 * PAGE)[0]?.querySelector("button")?.focus();
  add(first);
}

/** @template Item @param {Item[]} items @param {(item: Item) => Content[]} render @param {number} first @returns {HTMLElement} */
function shortList(items, render, first = PAGE) {
  const [list, more] = [make("ul", ""), make("button", "more")];
  paged(list, more, items, (item) => make("li", "", ...render(item)), first);
  return make("div", "", list, more);
}

/** @param {string | number[]} a @param {string | number[]} b @returns {number} */
function compare(a, b) {
  if (typeof a === "string" || typeof b === "string") return Number(a > b) - Number(a < b);
  return a.map((value, index) => value - (b[index] ?? 0)).find(Boolean) ?? 0;
}

/**
 * A table that can be searched, filtered and sorted, and whose rows open. It starts sorted by the column `sorted`, descending.
 * @template {{text: string}} Row
 * @param {HTMLElement} section @param {Row[]} rows @param {Column<Row>[]} columns @param {number} sorted
 * @param {(row: Row) => boolean} isWanted @param {(row: Row) => Content[]} details
 */
function table(section, rows, columns, sorted, isWanted, details) {
  let direction = -1;
  const render = (/** @type {Row} */ row) => {
    const cells = columns.map((column) => make("td", column.unit ? "short" : "", ...column.cell(row)));
    columns.forEach(({ unit }, index) => unit && cells[index].setAttribute("data-unit", unit));
    const line = make("tr", "", ...cells);
    const toggle = () => {
      const isOpen = opener.ariaExpanded === "true";
      opener.ariaExpanded = String(!isOpen);
      if (isOpen) return line.nextElementSibling?.remove();
      const cell = make("td", "", ...details(row));
      cell.setAttribute("colspan", String(columns.length));
      line.after(make("tr", "opened", cell));
    };
    const opener = button("opener name", toggle, ...cells[0].childNodes);
    opener.ariaExpanded = "false";
    cells[0].append(opener);
    return line;
  };
  const update = () => {
    const words = control(`#${section.id} input`).value.toLowerCase().split(" ");
    const found = rows.filter((row) => isWanted(row) && words.every((word) => row.text.includes(word)));
    const ranked = found.map((row) => ({ row, rank: columns[sorted].rank(row) }));
    ranked.sort((a, b) => direction * compare(a.rank, b.rank));
    headings.forEach((heading, index) => (heading.ariaSort = index !== sorted ? null : direction < 0 ? "descending" : "ascending"));
    find(".count", section).textContent = found.length === rows.length ? figure(rows.length) : `${figure(found.length)} of ${figure(rows.length)}`;
    paged(find("tbody", section), find(":scope > .more", section), ranked.map(({ row }) => row), render);
  };
  const sortBy = (/** @type {number} */ index) => {
    const isText = rows.length > 0 && typeof columns[index].rank(rows[0]) === "string";
    direction = index === sorted ? -direction : isText ? 1 : -1;
    sorted = index;
    update();
  };
  const headings = columns.map((column, index) => make("th", "", button("", () => sortBy(index), column.title)));
  find("thead", section).append(make("tr", "", ...headings));
  find(".controls", section).addEventListener("input", update);
  update();
}

/** Sets one control of a table and clears the others. @param {string} section @param {string} selector @param {string} value */
function jumpTo(section, selector, value) {
  for (const other of document.querySelectorAll(`${section} .controls > *`)) /** @type {HTMLInputElement} */ (other).value = "";
  const chosen = control(`${section} ${selector}`);
  chosen.value = value;
  chosen.dispatchEvent(new Event("input", { bubbles: true }));
  chosen.focus({ preventScroll: true });
  find(section).scrollIntoView();
}

const components = inventory.components.map((component) => {
  const count = (/** @type {(use: Use) => boolean} */ fits) => component.uses.filter(fits).length;
  const has = (/** @type {Use} */ use, /** @type {string} */ status) => (use.advisories ?? []).some((advisory) => advisory.status === status);
  const names = new Set(component.uses.map((use) => use.repository));
  const advisories = new Set(component.uses.flatMap((use) => (use.advisories ?? []).map((advisory) => advisory.id)));
  return {
    ...component,
    names,
    pinned: count((use) => use.pinned === true),
    unpinned: count((use) => use.pinned === false),
    affected: count((use) => has(use, "affected")),
    possibly: count((use) => has(use, "possibly-affected") && !has(use, "affected")),
    text: [component.id, ...names, ...advisories, ...new Set(component.uses.map((use) => use.name))].join(" ").toLowerCase(),
  };
});

function showSummary() {
  const { totals, date, complete, gaps, notices } = inventory;
  const subject = inventory.package ? `Uses of ${inventory.package} in ` : "";
  find("#subtitle").textContent = `${subject}${repositoriesText(totals.repositories)}, read on ${date}`;
  const unread = inventory.repositories.filter((repository) => repository.problem).length;
  const reasons = [...(unread ? [`${repositoriesText(unread)} could not be read in full`] : []), ...gaps, ...notices];
  if (reasons.length) {
    find("#notices").append(make("p", "notice", make("strong", "", complete ? "Note: " : "Incomplete: "), prose(`${reasons.join("; ")}.`)));
  }
  const servers = components.filter((component) => component.kind === "server");
  const count = (/** @type {(repository: Repository) => boolean} */ fits) => inventory.repositories.filter(fits).length;
  const affected = new Set(inventory.components.flatMap(({ uses }) => uses.filter((use) => use.advisories?.some(({ status }) => status === "affected"))).map((use) => use.repository));
  const serious = count(({ counts }) => counts.critical + counts.high > 0);
  const toxic = count(({ findings }) => findings.some(({ rule }) => rule === "toxic-combination"));
  const figures = [
    [figure(servers.length), `different servers, beside ${figure(components.length - servers.length)} hooks, plugins and the like`, ""],
    [pinnedShare(totals), "of the uses of packages and images are pinned", ""],
    [figure(serious), "repositories have a high or critical finding", serious ? "high" : ""],
    [inventory.package ? "–" : figure(toxic), "can be steered into sending private data out", ""],
    [figure(affected.size), "run a release that has an advisory", affected.size ? "high" : ""],
  ];
  find("#figures").append(...figures.map(([value, label, tone]) => make("div", "", make("dt", "", label), make("dd", tone, value))));
}

function showConcerns() {
  const render = (/** @type {Concern} */ concern) => {
    const show = () => jumpTo("#repositories", "select", `concern ${inventory.concerns.indexOf(concern)}`);
    return make("li", "", button("", show, tag(concern.severity), prose(concern.title), make("span", "faint", repositoriesText(concern.repositories.length))));
  };
  paged(find(".concerns"), find("#attention .more"), inventory.concerns, render, 8);
  if (!inventory.concerns.length) find(".concerns").append(make("li", "faint", "Nothing in what was read needs attention."));
}

function showMostUsed() {
  const servers = components.filter((component) => component.kind === "server").sort((a, b) => b.names.size - a.names.size).slice(0, 10);
  for (const { id, names, uses, pinned, unpinned } of servers) {
    const bar = make("span", "bar");
    bar.style.width = `${(100 * names.size) / servers[0].names.size}%`;
    for (const [share, count] of Object.entries({ pinned, unpinned, versionless: uses.length - pinned - unpinned })) {
      if (count) bar.appendChild(make("span", share)).style.flexGrow = String(count);
    }
    const share = pinned + unpinned ? `, ${Math.floor((100 * pinned) / (pinned + unpinned))}% pinned` : "";
    const show = () => jumpTo("#components", "input", id);
    find(".bars").append(make("li", "", button("", show, make("span", "name", id), make("span", "faint", `in ${figure(names.size)}${share}`), bar)));
  }
  if (!servers.length) find(".bars").append(make("li", "faint", "No server is configured."));
}

/** @param {Use} use @returns {Content[]} */
function describeUse({ repository, file, name, version, range, pinned, advisories = [] }) {
  return [
    make("strong", "", repository),
    make("code", "", file),
    make("span", "faint", `as ${name}`),
    make("code", "", version ?? range ?? ""),
    ...(pinned === false ? [tag("medium", "not pinned")] : []),
    ...advisories.map(({ id, status }) => tag(status, `${status.replace("-", " ")}: ${id}`)),
  ];
}

function showComponents() {
  /** @typedef {(typeof components)[number]} Row */
  /** @type {Column<Row>[]} */
  const columns = [
    { title: "Component", cell: (row) => [row.id], rank: (row) => row.id },
    { title: "Kind", cell: (row) => [row.kind.replace("-", "\u00a0")], rank: (row) => row.kind },
    { title: "Repositories", cell: (row) => [figure(row.names.size)], rank: (row) => [row.names.size], unit: "using it" },
    {
      title: "Pinned",
      cell: ({ pinned, unpinned }) => (pinned + unpinned ? [`${figure(pinned)} of ${figure(pinned + unpinned)}`] : []),
      rank: ({ pinned, unpinned }) => [pinned + unpinned ? pinned / (pinned + unpinned) : -1],
      unit: "pinned",
    },
    { title: "Capabilities", cell: (row) => row.capabilities.map((each) => tag(each)), rank: (row) => [row.capabilities.length] },
    {
      title: "Advisories",
      cell: ({ affected, possibly }) => [...(affected ? [tag("affected", `${affected} affected`)] : []), ...(possibly ? [tag("medium", `${possibly} possibly`)] : [])],
      rank: (row) => [row.affected, row.possibly],
    },
  ];
  const [kind, capability, risk] = ["kind", "capability", "risk"].map((name) => control(`#components [name=${name}]`));
  const isWanted = (/** @type {Row} */ row) =>
    (!kind.value || row.kind === kind.value) &&
    (!capability.value || row.capabilities.includes(capability.value)) &&
    { unpinned: row.unpinned, "possibly-affected": row.possibly, affected: row.affected }[risk.value] !== 0;
  table(find("#components"), components, columns, 2, isWanted, (row) => [shortList(row.uses, describeUse)]);
}

function showRepositories() {
  /** @type {Map<string, string[]>} */
  const used = new Map(inventory.repositories.map(({ name }) => [name, []]));
  for (const { id, names } of components) for (const name of names) used.get(name)?.push(id);
  const rows = inventory.repositories.map((repository) => ({
    ...repository,
    used: used.get(repository.name) ?? [],
    text: [repository.name, ...new Set(repository.findings.map(({ rule }) => rule))].join(" ").toLowerCase(),
  }));
  /** @typedef {(typeof rows)[number]} Row */
  /** @type {Column<Row>[]} */
  const columns = [
    { title: "Repository", cell: (row) => [row.name], rank: (row) => row.name.toLowerCase() },
    {
      title: "Findings",
      cell: (row) => countTags(row.counts),
      // What could not be read may hold anything, so it ranks right after the critical findings.
      rank: ({ counts, problem }) => [counts.critical, Number(Boolean(problem)), counts.high, counts.medium, counts.low],
    },
    { title: "Components", cell: (row) => [figure(row.used.length)], rank: (row) => [row.used.length], unit: "in use" },
    { title: "Status", cell: (row) => [tag(row.status), ...(row.archived ? [tag("archived")] : [])], rank: (row) => row.status },
  ];
  /** @type {Record<string, (row: Row) => boolean>} */
  const filters = {
    "": () => true,
    serious: ({ counts }) => counts.critical + counts.high > 0,
    clean: ({ counts, problem }) => !problem && SEVERITIES.every((severity) => !counts[severity]),
    archived: (row) => row.archived,
  };
  const show = control("#repositories select");
  inventory.concerns.forEach((concern, index) => {
    const names = new Set(concern.repositories);
    filters[`concern ${index}`] = (row) => names.has(row.name);
    show.append(new Option(`${concern.severity}: ${concern.title.replaceAll("`", "")}`, `concern ${index}`));
  });
  const describe = (/** @type {Finding} */ { severity, rule, message, file, line }) => [tag(severity), make("strong", "", rule), prose(message), make("code", "faint", `${file}:${line}`)];
  const details = (/** @type {Row} */ row) => [
    shortList([...(row.problem ? [row.problem] : []), ...(row.notices ?? [])], (note) => [prose(note)]),
    shortList(row.findings, describe),
    make("p", "faint name", [row.commit ? `Commit ${row.commit.slice(0, 12)}` : "No commit was read", ...row.used.slice(0, 50)].join(" · ")),
  ];
  table(find("#repositories"), rows, columns, 1, (row) => filters[show.value](row), details);
}

/** @param {Totals[]} history @returns {HTMLElement[]} */
function historyChart(history) {
  const total = (/** @type {Totals} */ run) => SEVERITIES.reduce((sum, severity) => sum + run.findings[severity], 0);
  const describe = (/** @type {Totals} */ run) => `${run.date}: ${figure(total(run))} findings, ${pinnedShare(run)} pinned${run.complete ? "" : " (incomplete)"}`;
  const most = Math.max(1, ...history.map(total));
  const columns = history.map((run) => {
    const column = make("div", run.complete ? "column" : "column incomplete");
    Object.assign(column, { title: describe(run), ariaLabel: describe(run), role: "img" });
    column.style.height = `${(100 * total(run)) / most}%`;
    for (const severity of SEVERITIES) {
      if (run.findings[severity]) column.appendChild(make("span", severity)).style.flexGrow = String(run.findings[severity]);
    }
    return column;
  });
  return [
    make("p", "legend", "Findings in each run", ...SEVERITIES.map((severity) => make("span", severity, severity))),
    make("div", "columns", ...columns),
    make("p", "axis faint", ...[history[0], history[history.length - 1]].map((run) => make("span", "", describe(run)))),
  ];
}

function showTrend() {
  const { trend } = inventory;
  if (!trend) return find("#trend").append(make("p", "faint", prose("Pass the last run's JSON with `--previous` to see what is new, gone, better and worse.")));
  const side = (/** @type {Counts} */ counts) => (countTags(counts).length ? countTags(counts) : [tag("better", "none")]);
  const shift = (/** @type {Shift} */ each) => [make("div", "name", each.repository), ...side(each.before), "→ ", ...side(each.after)];
  const named = (/** @type {string[]} */ [kind, name]) => [make("span", "faint", `${kind} `), make("code", "", name)];
  const names = (/** @type {Component[]} */ changed, /** @type {string[]} */ repositories) => [
    ...changed.map(({ kind, id }) => [kind, id]),
    ...repositories.map((name) => ["repository", name]),
  ];
  /** @template Item @param {string} title @param {Item[]} items @param {(item: Item) => Content[]} render */
  const group = (title, items, render) => make("div", "", make("h3", title.toLowerCase(), `${title}: ${figure(items.length)}`), shortList(items, render, 6));
  find("#trend h2").append(make("span", "count", `since ${trend.since}`));
  find("#trend").append(
    ...historyChart(trend.history),
    make(
      "div",
      "shifts",
      group("Worse", trend.worse, shift),
      group("Better", trend.better, shift),
      group("New", names(trend.new_components, trend.new_repositories), named),
      group("Gone", names(trend.gone_components, trend.gone_repositories), named),
    ),
  );
}

showSummary();
showConcerns();
showMostUsed();
showComponents();
showRepositories();
showTrend();
