// Taking a class's words out of the page, by the clipboard or as a file.

// Spreadsheets run a cell that starts like a formula, and a pasted quote joins the lines that follow it.
const UNSAFE_START = /^[=+\-@＝＋－＠"\s]/;
// They also turn 007 into 7, and 1/2 into a date.
const changesAsNumber = (word) => /^\d[\d.,:/-]*$/.test(word) && String(Number(word)) !== word;
// A leading apostrophe is their mark for text.
const asCell = (word) => (UNSAFE_START.test(word) || changesAsNumber(word) ? `'${word}` : word);

function tellTaken(verb, taken) {
  const marked = taken.filter((word) => asCell(words[word]) !== words[word]).length;
  const why = marked ? ` A ' before ${figure(marked)} of them tells a spreadsheet that it is text.` : "";
  byId("taken").textContent = `${verb} ${counted(taken.length, "word")}.${why}`;
}

// Unlike `navigator.clipboard`, the copy command also works on a page served by plain HTTP.
function copyWords(node) {
  const taken = members(node);
  document.oncopy = (event) => {
    event.preventDefault();
    event.clipboardData.setData("text/plain", taken.map((word) => `${asCell(words[word])}\n`).join(""));
    tellTaken("Copied", taken);
  };
  byId("taken").textContent = "This browser does not let the page copy. Download the words instead.";
  getSelection().selectAllChildren(byId("taken")); // Some browsers copy only if something is selected.
  document.execCommand("copy");
  getSelection().removeAllRanges();
  document.oncopy = null;
}

function downloadWords(node) {
  const taken = members(node);
  const paths = nodes.slice(0, classes).map((leaf) => atCut(leaf).path);
  const quoted = (cell) => `"${cell.replaceAll('"', '""')}"`;
  const row = (word) => `${quoted(asCell(words[word]))},${data.counts[word]},'${paths[data.labels[word]]}\r\n`;
  // Excel needs the byte-order mark to read UTF-8.
  const file = new Blob(["\ufeffword,count,path\r\n", taken.map(row).join("")], { type: "text/csv" });
  const href = URL.createObjectURL(file);
  element("a", { href, download: `words-${node.path || "all"}.csv` }).click();
  URL.revokeObjectURL(href);
  tellTaken("Saved", taken);
}
