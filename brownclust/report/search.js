// The search box: the word itself, then words that start with the text, then words that hold it.

const MATCHES = 12;
const folded = data.words.toLowerCase().split("\n");
const search = { box: byId("search"), list: byId("matches"), found: [], active: 0 };

function matchingWords(typed) {
  const text = data.foldDigits ? typed.replace(/\p{Nd}/gu, "0") : typed;
  const lower = text.toLowerCase();
  const [exact, equal, starting, holding] = [[], [], [], []];
  for (let word = 0; word < folded.length; word++) {
    const at = folded[word].indexOf(lower);
    if (at < 0) continue;
    const list = at ? holding : folded[word].length > lower.length ? starting : words[word] === text ? exact : equal;
    if (list.length < MATCHES) list.push(word);
  }
  return [...exact, ...equal, ...starting, ...holding];
}

function findMatches(typed) {
  const found = matchingWords(typed).map((word) => ({ word }));
  const node = /^[01]+$/.test(typed) && nodes.find(({ path }) => path === typed);
  if (node) found.splice(words[found[0]?.word] === typed ? 1 : 0, 0, { node });
  return found.slice(0, MATCHES);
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
}

function drawMatches() {
  const options = search.found.map((match, at) => {
    const { word, node } = match;
    return element(
      "li",
      { id: `match-${at}`, role: "option", "aria-selected": at === search.active, onclick: () => choose(match) },
      element("span", { class: "sample" }, ...(node ? sampleText(node, 8) : [wordText(word)])),
      element("small", {}, node ? counted(node.size, "word") : figure(data.counts[word])),
      element("code", {}, (node ?? nodes[data.labels[word]]).path),
    );
  });
  const none = element("li", { class: "note", role: "status" }, "No word matches.");
  search.list.replaceChildren(...(options.length ? options : [none]));
  search.list.hidden = false;
  search.box.setAttribute("aria-expanded", true);
  search.box.setAttribute("aria-activedescendant", options[search.active]?.id ?? "");
}

search.box.oninput = () => {
  const typed = search.box.value.trim().normalize("NFC");
  search.found = typed ? findMatches(typed) : [];
  search.active = 0;
  if (typed) drawMatches();
  else closeMatches();
};

search.box.onkeydown = (event) => {
  const { found } = search;
  if (event.isComposing || !found.length) return;
  const step = { ArrowDown: 1, ArrowUp: found.length - 1 }[event.key];
  if (step !== undefined) {
    event.preventDefault();
    if (!search.list.hidden) search.active = (search.active + step) % found.length;
    drawMatches();
  } else if (event.key === "Enter") choose(found[search.active]);
};

search.box.onblur = closeMatches;
search.list.onmousedown = (event) => event.preventDefault(); // Keeps the focus, and so the list, until the click.

document.onkeydown = (event) => {
  if (event.key === "/" && event.target !== search.box) {
    event.preventDefault();
    search.box.select();
  }
};
