// @ts-check
// Filters the gap map, keeps the reader's place, and opens what a link or the printer needs. The page
// reads without this. Filters are kept in the history's state, so the address never holds evidence.
"use strict";

/**
 * @typedef {{ fields: [string, string][], open: number[], top: number }} Place
 * @typedef {{ name: string, lower: string, group: HTMLElement }} Target
 */

const MOST_MATCHED = 3;
const SAVE_DELAY = 150;

/**
 * @param {string} selector
 * @param {ParentNode} within
 */
const all = (selector, within = document) =>
	/** @type {HTMLElement[]} */ ([...within.querySelectorAll(selector)]);
const byId = (/** @type {string} */ id) => /** @type {HTMLElement} */ (document.getElementById(id));
const textOf = (/** @type {Node} */ node) => node.textContent ?? "";
const listOf = (/** @type {string | undefined} */ lines) => (lines ?? "").split("\n");

const folds = [...document.querySelectorAll("details")];
const findings = folds.filter((details) => details.classList.contains("finding"));
const form = document.querySelector("form");

/** @type {Map<HTMLElement, string>} */
const texts = new Map();

/** @type {Target[] | undefined} */
let targets;

/**
 * A finding names only its first few targets, so a search also goes through the list of them all.
 * @param {string} word
 * @returns {Target[]}
 */
function targetsWith(word) {
	targets =
		targets ??
		all("#targets .alike").flatMap((group) =>
			all(".names li", group).map(textOf).map((name) => ({ name, lower: name.toLowerCase(), group })),
		);
	return targets.filter(({ lower }) => lower.includes(word));
}

/**
 * @param {string} word
 * @returns {(finding: HTMLElement) => boolean} whether it has the word, or covers a target that has
 */
function searchFor(word) {
	const groups = new Set(targetsWith(word).map(({ group }) => group));
	const checks = new Set([...groups].flatMap((group) => all("code", group).map(textOf)));

	return (finding) => {
		const text = texts.get(finding) ?? textOf(finding).toLowerCase();

		texts.set(finding, text);
		return text.includes(word) || listOf(finding.dataset.checks).some((check) => checks.has(check));
	};
}

/**
 * A finding's status may be owed to another target than the one sought, so that one's results are given.
 * @param {string[]} words
 */
function showTargets(words) {
	const found = words.length ? targetsWith(words[0]) : [];
	const matched = found.filter(({ lower }) => words.every((word) => lower.includes(word)));
	const cards = matched.slice(0, MOST_MATCHED).map(({ name, group }) => {
		const card = Object.assign(document.createElement("div"), { className: "alike" });
		const heading = Object.assign(document.createElement("div"), { className: "names", textContent: name });

		card.append(heading, ...all("p", group).map((results) => results.cloneNode(true)));
		return card;
	});
	const others = matched.length - cards.length;
	const more = Object.assign(document.createElement("a"), { href: "#targets" });

	more.textContent = `See ${others} more matching ${others === 1 ? "target" : "targets"}`;
	byId("matched").textContent = "";
	byId("matched").append(...cards, ...(others ? [more] : []));
}

/** @param {string} owner */
function showPlanOf(owner) {
	const heading = all("#plan h3").find(({ dataset }) => dataset.owner === owner);
	const link = all("#asked a")[0];

	byId("asked").hidden = !heading;
	link.setAttribute("href", `#${heading?.id ?? "plan"}`);
	link.textContent = `See what the plan asks of ${owner}`;
}

/** @param {HTMLElement[]} matching by every filter but the tiles' own */
function countTiles(matching) {
	for (const tile of all(".tally label")) {
		const status = all("input", tile)[0].getAttribute("value");
		const count = matching.filter(({ dataset }) => dataset.status === status).length;

		all(".matching", tile)[0].textContent = matching.length < findings.length ? String(count) : "";
	}
}

/** @param {number} count */
function describeShown(count) {
	if (count === findings.length) return "All findings are shown. Tick a status above to see only those.";
	if (count > 0) return `${count} of ${findings.length} findings are shown; the filters hide the others.`;
	return `None of the ${findings.length} findings matches. That is not a pass: what you searched for may not have been examined.`;
}

// A class hides, and only on the screen: a printed report never lacks a finding.
/** @param {HTMLFormElement} filters */
function applyFilters(filters) {
	const wanted = new FormData(filters);
	const [scheme, owner, phrase] = ["scheme", "owner", "words"].map((key) => String(wanted.get(key) ?? ""));
	const statuses = wanted.getAll("status");
	const words = phrase.toLowerCase().split(/\s+/).filter(Boolean);
	const searches = words.map(searchFor);
	const matching = findings.filter(
		(finding) =>
			(!scheme || finding.dataset.scheme === scheme) &&
			(!owner || listOf(finding.dataset.owners).includes(owner)) &&
			searches.every((finds) => finds(finding)),
	);
	const shown = new Set(matching.filter(({ dataset }) => !statuses.length || statuses.includes(dataset.status ?? "")));

	for (const finding of findings) finding.classList.toggle("filtered", !shown.has(finding));
	for (const group of all(".group")) group.classList.toggle("filtered", !group.querySelector(".finding:not(.filtered)"));
	byId("shown").textContent = describeShown(shown.size);
	countTiles(matching);
	showTargets(words);
	showPlanOf(owner);
}

/**
 * @param {HTMLFormElement} filters
 * @param {[string, string][]} fields
 */
function setFilters(filters, fields) {
	for (const field of /** @type {HTMLInputElement[]} */ (all("input, select"))) {
		const values = fields.filter(([name]) => name === field.name).map(([, value]) => value);

		if (field.type === "checkbox") field.checked = values.includes(field.value);
		else field.value = values[0] ?? "";
	}
	applyFilters(filters);
}

/** @param {HTMLFormElement} filters */
function enableFilters(filters) {
	const expand = byId("expand");

	for (const box of document.querySelectorAll("input")) box.hidden = box.disabled = false;
	filters.hidden = false;
	document.addEventListener("input", () => {
		applyFilters(filters);
		savePlace();
	});
	filters.addEventListener("submit", (event) => event.preventDefault());
	filters.addEventListener("reset", (event) => {
		event.preventDefault();
		setFilters(filters, []);
		savePlace();
	});
	expand.addEventListener("click", () => {
		const open = expand.classList.toggle("opened");

		for (const finding of findings) if (!open || !finding.classList.contains("filtered")) finding.open = open;
		expand.textContent = open ? "Close all" : "Open all";
	});
	applyFilters(filters);
}

function savePlace() {
	/** @type {Place} */
	const place = { fields: [], open: folds.flatMap(({ open }, index) => (open ? [index] : [])), top: scrollY };

	if (form) new FormData(form).forEach((value, name) => place.fields.push([name, String(value)]));
	history.replaceState(place, "");
}

/** @param {Place} place */
function restorePlace({ fields, open, top }) {
	const opened = new Set(open);

	folds.forEach((details, index) => (details.open = opened.has(index)));
	if (form) setFilters(form, fields);
	scrollTo(0, top);
}

// A link must arrive even at what the filters hide.
function reveal() {
	const place = document.getElementById(location.hash.slice(1));

	if (form && place?.classList.contains("filtered")) setFilters(form, []);
	if (place instanceof HTMLDetailsElement) place.open = true;
	place?.scrollIntoView();
	savePlace();
}

// An entry of the history has a state once the reader has been there.
function arrive() {
	if (history.state) restorePlace(history.state);
	else reveal();
}

function keepPlace() {
	let timer = 0;
	const saveSoon = () => {
		clearTimeout(timer);
		timer = setTimeout(savePlace, SAVE_DELAY);
	};

	history.scrollRestoration = "manual";
	addEventListener("popstate", arrive);
	addEventListener("scroll", saveSoon);
	addEventListener("toggle", saveSoon, { capture: true });
	addEventListener("click", (event) => {
		const link = event.target instanceof Element ? event.target.closest("a") : null;

		if (!link) return;
		savePlace();
		// A browser makes no new entry for the address that it is at, so Back would go too far.
		if (link.getAttribute("href") === location.hash) {
			event.preventDefault();
			history.pushState(null, "");
			reveal();
		}
	});
	arrive();
}

if (form) enableFilters(form);
keepPlace();

// For browsers whose print styles cannot open a details element.
addEventListener("beforeprint", () => {
	const closed = folds.filter((details) => !details.open);

	for (const details of closed) details.open = true;
	addEventListener("afterprint", () => closed.forEach((details) => (details.open = false)), { once: true });
});
