// The chosen word, and the chosen class or branch.

const FIRST_WORDS = 100;
const MORE_WORDS = 1000;

function follow(word) {
  selectWord(word);
  byId("details").focus({ preventScroll: true }); // The button that had the focus is gone.
}

function chip(word) {
  const made = button(() => follow(word), wordText(word), element("small", {}, figure(data.counts[word])));
  made.setAttribute("aria-current", word === view.word);
  return made;
}

function wordDetails(word) {
  const near = neighbours(word).map(chip);
  return element(
    "div",
    { id: "word" },
    element(
      "div",
      { class: "title" },
      element("h2", {}, wordText(word)),
      element("code", {}, wordPath(word)),
      element("span", { class: "note" }, `${counted(data.counts[word], "token")} · rank ${figure(word + 1)}`),
    ),
    element("h3", {}, "Nearest words"),
    element("div", { id: "neighbours", class: "chips" }, ...(near.length ? near : ["None shares a context."])),
  );
}

function contexts(side, heading, boundary) {
  const flat = data[side][view.node.id];
  const pairs = flat.flatMap((word, at) => (at % 2 ? [] : [[word, flat[at + 1] / 10]]));
  pairs.sort((a, b) => b[1] - a[1]);
  const most = Math.max(...pairs.map(([, percent]) => percent), 0.1);
  const lines = pairs.map(([word, percent]) =>
    element(
      word < 0 ? "div" : "button",
      { class: "context", style: `--share:${(100 * percent) / most}%`, onclick: () => word < 0 || follow(word) },
      element("span", { class: "sample" }, word < 0 ? element("i", { class: "note" }, boundary) : wordText(word)),
      element("small", {}, percent ? `${percent.toFixed(1)}%` : "<0.1%"),
    ),
  );
  const none = element("p", { class: "note" }, "No word stands out.");
  return element("div", { id: side }, element("h3", {}, heading), ...(lines.length ? lines : [none]));
}

function wordList(node) {
  const list = element("div", { id: "members", class: "chips" }, ...members(node, FIRST_WORDS).map(chip));
  const more = button(() => {
    const added = members(node, list.childElementCount - 1 + MORE_WORDS).slice(list.childElementCount - 1).map(chip);
    more.before(...added);
    added[0].focus();
    if (list.childElementCount > node.size) more.remove();
  }, "Show more…");
  if (node.size > FIRST_WORDS) list.append(more);
  return list;
}

function drawDetails() {
  const { node, word } = view;
  const kind = node === root ? "All words" : branches(node) ? "Branch " : "Class ";
  const facts = [counted(node.size, "word"), `${+((100 * node.count) / root.count).toPrecision(3)}% of tokens`];
  const title = element(
    "div",
    { id: "class", class: "title" },
    element("h2", {}, kind, element("code", {}, node.path)),
    element("span", { class: "note" }, facts.join(" · ")),
  );
  const sides = element(
    "div",
    { class: "contexts" },
    contexts("before", "Typical words before", "start of line"),
    contexts("after", "Typical words after", "end of line"),
  );
  byId("details").replaceChildren(
    ...(word === null ? [] : [wordDetails(word)]),
    title,
    ...(node === root ? [] : [sides]),
    element("h3", {}, "Words, with their counts"),
    wordList(node),
  );
  byId("details").scrollTop = 0;
}
