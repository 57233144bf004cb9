// The search box: the word itself, then words that start with the text, then words that hold it; and paths.

const FIRST_MATCHES = 12;
const MORE_MATCHES = 100;
const GUESSING = data.guesses ? " The command “brownclust apply” can guess its class from its spelling." : "";
const NO_MATCH = `No word matches.${GUESSING}`;
const search = { box: byId("search"), list: byId("matches"), found: [], shown: 0, active: 0, folded: null };

// Without case or accents. Going by way of capitals joins ß with ss, and ı with i.
const fold = (text) =>
  text.normalize("NFKD").toUpperCase().toLowerCase().replaceAll("ς", "σ").replace(/[\u0300-\u036f]/g, "");

function matchingWords(typed) {
  search.folded ??= fold(data.words).split("\n");
  const text = data.foldDigits ? typed.replace(/\p{Nd}/gu, "0") : typed;
  const wanted = fold(text);
  const [exact, equal, starting, holding] = [[], [], [], []];
  search.folded.forEach((folded, word) => {
    if (!folded.includes(wanted)) return;
    if (words[word] === text) exact.push(word);
    else if (folded === wanted) equal.push(word);
    else if (folded.startsWith(wanted)) starting.push(word);
    else holding.push(word);
  });
  return exact.concat(equal, starting, holding).map((word) => ({ word }));
}

// The branch with this path; or, past a class of a full tree, the words whose paths start so.
function matchingPaths(bits) {
  const node = nodeAt(bits);
  if (!node) return [];
  if (node.path.startsWith(bits)) return [{ node }];
  return members(node).filter((word) => wordPath(word).startsWith(bits)).map((word) => ({ word }));
}

function findMatches(typed) {
  const found = matchingWords(typed);
  const isWord = words[found[0]?.word] === typed;
  const paths = /^[01]+$/.test(typed) ? matchingPaths(typed) : [];
  return found.splice(0, isWord ? 1 : 0).concat(paths, found);
}

function closeMatches() {
  search.list.hidden = true;
  search.box.setAttribute("aria-expanded", false);
  search.box.removeAttribute("aria-activedescendant");
}

function choose({ word, node }) {
  closeMatches();
  if (node) select(node);
  else selectWord(word);
  if (matchMedia("(pointer: coarse)").matches) search.box.blur(); // Puts a phone's keyboard away.
  revealDetails();
}

// A match shows the class that choosing it opens: the one at this cut.
function matchOption(match, at) {
  const { word, node } = match;
  const opened = atCut(node ?? classOf(word));
  const size = `${counted(opened.size, "word")}${opened === node ? "" : " at this cut"}`;
  return element(
    "li",
    { id: `match-${at}`, role: "option", "aria-selected": at === search.active, onclick: () => choose(match) },
    node ? element("span", { class: "sample" }, ...sampleText(opened, 8)) : wordText(word),
    element("small", {}, node ? size : counted(data.counts[word], "time")),
    element("code", {}, opened.path),
  );
}

function showMoreMatches() {
  search.active = search.shown;
  search.shown += MORE_MATCHES;
  drawMatches();
}

function drawMatches() {
  const { found, shown, list } = search;
  const options = found.slice(0, shown).map(matchOption);
  list.replaceChildren(...options);
  if (!found.length) list.append(element("li", { class: "note", role: "status" }, NO_MATCH));
  if (found.length > shown) {
    const text = `The first ${figure(shown)} of ${figure(found.length)} matches. Show more`;
    list.append(element("li", { id: "more-matches", role: "option", onclick: showMoreMatches }, text));
  }
  list.hidden = false;
  options[search.active]?.scrollIntoView({ block: "nearest" });
  search.box.setAttribute("aria-expanded", true);
  search.box.setAttribute("aria-activedescendant", options[search.active]?.id ?? "");
}

function updateMatches() {
  const typed = search.box.value.trim().normalize("NFC");
  Object.assign(search, { found: typed ? findMatches(typed) : [], shown: FIRST_MATCHES, active: 0 });
  if (typed) drawMatches();
  else closeMatches();
}

function searchFor(text) {
  search.box.value = text;
  search.box.focus();
  updateMatches();
}

function moveInMatches(step) {
  const options = Math.min(search.found.length, search.shown);
  if (search.list.hidden) return drawMatches();
  if (search.active + step === options && options < search.found.length) return showMoreMatches();
  search.active = (search.active + step + options) % options;
  drawMatches();
}

search.box.oninput = search.box.onclick = updateMatches;
search.box.onblur = closeMatches;
search.list.onmousedown = (event) => event.preventDefault(); // Keeps the focus, and so the list, until the click.
search.box.onkeydown = (event) => {
  if (event.isComposing || !search.found.length) return;
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (step) {
    event.preventDefault();
    moveInMatches(step);
  } else if (event.key === "Enter") choose(search.found[search.active]);
};
