// @ts-check
// Filters the gap map, and opens what a link or the printer needs. The page reads without this.
"use strict";

const findings = [...document.querySelectorAll("details.finding")].map(
	(element) => /** @type {HTMLDetailsElement} */ (element),
);
const form = document.querySelector("form");

/** @type {Map<HTMLElement, string>} */
const texts = new Map();

/**
 * @param {HTMLElement} finding
 * @param {FormData} wanted
 * @returns {boolean}
 */
function matches(finding, wanted) {
	const statuses = wanted.getAll("status");
	const words = String(wanted.get("words")).toLowerCase().split(/\s+/);
	const text = texts.get(finding) ?? (finding.textContent ?? "").toLowerCase();

	texts.set(finding, text);
	return (
		(statuses.length === 0 || statuses.includes(finding.dataset.status ?? "")) &&
		["scheme", "owner"].every((key) => !wanted.get(key) || wanted.get(key) === finding.dataset[key]) &&
		words.every((word) => text.includes(word))
	);
}

/** @returns {HTMLDetailsElement[]} */
function shownFindings() {
	return findings.filter((finding) => !finding.classList.contains("filtered"));
}

// A class hides, and only on the screen: a printed report never lacks a finding.
/** @param {HTMLFormElement} filters */
function applyFilters(filters) {
	const wanted = new FormData(filters);

	for (const finding of findings) finding.classList.toggle("filtered", !matches(finding, wanted));
	for (const group of document.querySelectorAll(".group"))
		group.classList.toggle("filtered", !group.querySelector(".finding:not(.filtered)"));

	const count = shownFindings().length;
	const status = /** @type {HTMLElement} */ (document.getElementById("shown"));

	status.textContent =
		count === findings.length
			? "All findings are shown. Tick a status above to see only those."
			: `${count} of ${findings.length} findings are shown; the filters hide the others.`;
}

/** @param {HTMLFormElement} filters */
function enableFilters(filters) {
	const expand = /** @type {HTMLElement} */ (document.getElementById("expand"));

	for (const box of document.querySelectorAll("input")) box.hidden = box.disabled = false;
	filters.hidden = false;
	document.addEventListener("input", () => applyFilters(filters));
	filters.addEventListener("submit", (event) => event.preventDefault());
	// The event comes before the fields are cleared.
	filters.addEventListener("reset", () => setTimeout(() => applyFilters(filters)));
	expand.addEventListener("click", () => {
		const open = expand.classList.toggle("opened");

		for (const finding of open ? shownFindings() : findings) finding.open = open;
		expand.textContent = open ? "Close all" : "Open all";
	});
	applyFilters(filters);
}

/** @param {string} hash */
function reveal(hash) {
	const finding = findings.find((candidate) => `#${candidate.id}` === hash);

	if (!finding || !form) return;
	if (finding.classList.contains("filtered")) {
		form.reset();
		applyFilters(form);
	}
	finding.open = true;
	finding.scrollIntoView();
}

if (form) enableFilters(form);
reveal(location.hash);
addEventListener("hashchange", () => reveal(location.hash));
addEventListener("click", ({ target }) => {
	if (target instanceof HTMLAnchorElement) reveal(target.hash);
});

// For browsers whose print styles cannot open a details element.
addEventListener("beforeprint", () => {
	const closed = [...document.querySelectorAll("details")].filter((details) => !details.open);

	for (const details of closed) details.open = true;
	addEventListener("afterprint", () => closed.forEach((details) => (details.open = false)), { once: true });
});
