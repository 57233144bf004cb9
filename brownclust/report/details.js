// The chosen word, and the chosen class or branch.

const FIRST_WORDS = 100;
const MORE_WORDS = 1000;
const LEAST_DETAILS = 250; // Pixels of the details that must be on the screen.

// On a phone the details lie below the tree.
function revealDetails() {
  const { top } = byId("details").getBoundingClientRect();
  if (top < 0 || top > innerHeight - LEAST_DETAILS) byId("details").scrollIntoView();
}

// A real link, so that it can be copied or opened in a new tab.
function wordLink(word, attributes, ...children) {
  const onclick = (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    selectWord(word);
    byId("details").focus({ preventScroll: true }); // The link that had the focus is gone.
    revealDetails();
  };
  const href = addressOf({ ...view, word, zoomed: null });
  return element("a", { href, draggable: false, onclick, ...attributes }, ...children);
}

function chip(word) {
  const title = `Seen ${counted(data.counts[word], "time")}`;
  const attributes = { class: "chip", title, "aria-current": word === view.word };
  return wordLink(word, attributes, wordText(word), aside(figure(data.counts[word])));
}

function wordDetails(word) {
  const near = neighbours(word).map(chip);
  const { path } = view.node;
  const beyondCut = element("span", { class: "beyond", title: "Below the cut" }, wordPath(word).slice(path.length));
  return element(
    "div",
    { id: "word" },
    element(
      "div",
      { class: "title" },
      element("h2", {}, wordText(word)),
      element("code", { title: "The word's path" }, path, beyondCut),
      note(`seen ${counted(data.counts[word], "time")} · rank ${figure(word + 1)}`),
    ),
    element("h3", {}, "Nearest words ", note("used most like it, with the times each was seen")),
    element("div", { id: "neighbours", class: "chips" }, ...(near.length ? near : ["None shares a context."])),
  );
}

function contextLine({ word, percent }, most, boundary) {
  const attributes = { class: "context", style: `--share:${(100 * percent) / most}%` };
  const share = aside(percent ? `${percent.toFixed(1)}%` : "<0.1%");
  if (word < 0) return element("div", attributes, element("i", { class: "sample note" }, boundary), share);
  return wordLink(word, attributes, element("span", { class: "sample" }, wordText(word)), share);
}

function contexts(side, heading, boundary) {
  const flat = data[side][view.node.id];
  const typical = flat.flatMap((word, at) => (at % 2 ? [] : [{ word, percent: flat[at + 1] / 10 }]));
  typical.sort((a, b) => b.percent - a.percent);
  const most = typical[0]?.percent || 0.1;
  const lines = typical.map((context) => contextLine(context, most, boundary));
  const none = note("No word stands out.");
  return element("div", { id: side }, element("h3", {}, heading), ...(lines.length ? lines : [none]));
}

// The node's first words. The chosen word shows however far down it is.
function wordList(node, size) {
  const shown = members(node, size);
  const list = element("div", { id: "members", class: "chips" }, ...shown.map(chip));
  if (view.word !== null && view.word > shown.at(-1)) list.append("…", chip(view.word));
  const showMore = () => {
    list.replaceWith(wordList(node, size + MORE_WORDS));
    byId("members").children[size].focus();
  };
  if (node.size > size) list.append(button(showMore, `Show more (${figure(node.size - size)} left)`));
  return list;
}

function classTitle(node) {
  const kind = node === root ? "All words" : branches(node) ? "Branch " : "Class ";
  const share = Number(((100 * node.count) / root.count).toPrecision(3));
  return element(
    "div",
    { id: "class", class: "title" },
    element("h2", {}, kind, element("code", {}, node.path)),
    note(`${counted(node.size, "word")} · ${share}% of the text`),
    element(
      "span",
      { class: "actions" },
      button(() => copyWords(node), "Copy words"),
      button(() => downloadWords(node), "Download CSV"),
    ),
  );
}

const bothContexts = () =>
  element(
    "div",
    { class: "contexts" },
    contexts("before", "Typical words before", "start of line"),
    contexts("after", "Typical words after", "end of line"),
  );

function drawDetails() {
  const { node, word } = view;
  byId("details").replaceChildren(
    node === root ? byId("welcome").content.cloneNode(true) : "",
    word === null ? "" : wordDetails(word),
    classTitle(node),
    element("p", { id: "taken", class: "note", role: "status" }),
    node === root ? "" : bothContexts(),
    element("h3", {}, "Words ", note("with the times each was seen")),
    wordList(node, FIRST_WORDS),
  );
  byId("details").scrollTop = 0;
}
