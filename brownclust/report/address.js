// The view in the page's address, so that Back, a reload and a link all work: #word=Friday&cut=50&zoom=011

const ADDRESS_DELAY = 100; // Milliseconds. Browsers refuse a new address at every step of a slider.
const lastChange = { gesture: null, address: null, timer: 0 };

function addressOf({ word, picked, zoomed, cut, listing }) {
  const parts = new URLSearchParams();
  if (word !== null) parts.set("word", words[word]);
  else if (picked !== root) parts.set("class", picked.path);
  if (cut !== classes) parts.set("cut", cut);
  if (zoomed && (zoomed !== root || picked !== root)) parts.set("zoom", zoomed.path);
  if (listing) parts.set("show", "classes");
  return `${location.href.split("#")[0]}#${parts}`;
}

function settleAddress() {
  clearTimeout(lastChange.timer);
  if (lastChange.address) history.replaceState(null, "", lastChange.address);
  lastChange.address = null;
}

function remember(gesture) {
  const address = addressOf(view);
  if (gesture && gesture === lastChange.gesture) {
    clearTimeout(lastChange.timer);
    Object.assign(lastChange, { address, timer: setTimeout(settleAddress, ADDRESS_DELAY) });
    return;
  }
  settleAddress();
  const here = location.hash ? location.href : `${location.href.split("#")[0]}#`;
  if (address !== here) history.pushState(null, "", address);
  lastChange.gesture = address === here ? null : gesture;
  drawTitle();
}

function drawTitle() {
  const chosen = view.word === null ? view.node.path : words[view.word];
  document.title = [chosen, byId("title").textContent, "word classes"].filter(Boolean).join(" · ");
}

// A part of the address that these clusters lack is passed over, but a missing word is searched for.
function followAddress() {
  Object.assign(lastChange, { gesture: null, address: null });
  const parts = new URLSearchParams(location.hash.slice(1));
  const nodeNamed = (name) => (parts.has(name) ? nodeAt(parts.get(name)) : null);
  const word = parts.has("word") ? words.indexOf(parts.get("word").normalize("NFC")) : -1;
  view.cut = limitedCut(Number(parts.get("cut")) || classes);
  view.listing = parts.get("show") === "classes";
  view.word = word < 0 ? null : word;
  view.picked = word < 0 ? (nodeNamed("class") ?? root) : classOf(word);
  view.zoomed = nodeNamed("zoom");
  if (view.word === null) unfold(view.zoomed ?? view.picked);
  draw();
  drawTitle();
  if (parts.has("word") && word < 0) searchFor(parts.get("word"));
  else if (view.picked !== root) revealDetails();
}
