// Making elements. Users' words reach the page only through `append` and attributes, as text.

const SVG = "http://www.w3.org/2000/svg";
const byId = (id) => document.getElementById(id);

function filled(made, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) made[name] = value;
    else if (value !== null) made.setAttribute(name, value);
  }
  made.append(...children);
  return made;
}

const element = (tag, attributes, ...children) => filled(document.createElement(tag), attributes, children);
const shape = (tag, attributes, ...children) => filled(document.createElementNS(SVG, tag), attributes, children);
const button = (onclick, ...children) => element("button", { type: "button", onclick }, ...children);
const note = (text) => element("span", { class: "note" }, text);

const figure = new Intl.NumberFormat("en").format;
const counted = (count, one, many = one + "s") => `${figure(count)} ${count === 1 ? one : many}`;
const wordText = (word) => element("bdi", {}, words[word]);
const sampleText = (node, most) => node.sample.slice(0, most).flatMap((word) => [wordText(word), " "]);
// A number beside a word. The style sheet draws it, so that selecting and copying words leaves it behind.
const aside = (text) => element("small", { "data-text": text });
