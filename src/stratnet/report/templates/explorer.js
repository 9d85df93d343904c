// Explore a network: an overlay on the drawn figure, and a panel about one actor.
// Users' text only ever becomes text nodes.
const INK = "#1f2933"; // The network's own ties have this colour, and changes or layers others.
const MOST_NAMED = 80; // Contacts named on the figure; the panel lists them all.
const OUTLINES = {
  o: "M-1 0a1 1 0 1 0 2 0a1 1 0 1 0-2 0",
  D: "M0-1.2L1.2 0L0 1.2L-1.2 0Z",
  s: "M-.85-.85H.85V.85H-.85Z",
  X: "M0-.65L.65-1.3L1.3-.65L.65 0L1.3.65L.65 1.3L0 .65L-.65 1.3L-1.3.65L-.65 0L-1.3-.65L-.65-1.3Z",
};

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  for (const child of children.flat()) node.append(child);
  return node;
}
const html = (tag, attributes, ...children) => filled(document.createElement(tag), attributes, children);
const shape = (tag, attributes, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

function mark(look, x, y, radius) {
  const scale = radius * look.scale;
  return shape("path", {
    d: OUTLINES[look.marker], transform: `translate(${x} ${y}) scale(${scale})`,
    fill: look.fill, stroke: look.edge, "stroke-width": Math.min(0.2, 0.7 / scale),
  });
}

function keyEntries(colouring, lines) {
  const entry = (sample, label) =>
    html("li", {}, shape("svg", { viewBox: "-9 -9 18 18", "aria-hidden": true }, sample), label);
  const size = (code) => colouring.codes.filter((each) => each === code).length;
  return [
    ...colouring.looks.flatMap((look, code) =>
      look.label ? entry(mark(look, 0, 0, 5.2), `${look.label} (${size(code)})`) : []),
    ...lines.map(([label, stroke]) => entry(shape("path", { d: "M-9 0H9", stroke, "stroke-width": 2 }), label)),
  ];
}

// An actor's ties under each heading, in the order of the others' names.
function listsOf(network, actor) {
  return network.relations.flatMap(({ title, back, sources, targets, colour, notes }) => {
    const list = (heading, here, there, inward) => {
      const ties = here.flatMap((end, k) => (end === actor ? { other: there[k], note: notes[k] } : []));
      ties.sort((a, b) => collator.compare(network.labels[a.other], network.labels[b.other]));
      return { heading, ties, colour, inward, headless: !back && colour === INK };
    };
    const lists = [list(title, sources, targets, false)];
    if (back) lists.push(list(back, targets, sources, true));
    return lists.filter(({ ties }) => ties.length || colour === INK);
  });
}

const looksOf = (colourings, actor) =>
  colourings.filter(({ told }) => told).map(({ name, looks, codes }) => [name, looks[codes[actor]].label]);

function factsOf(network, actor) {
  const facts = [
    ...looksOf(network.colourings.slice(0, 1), actor),
    ...network.facts.map(([title, texts]) => [title, texts[actor]]),
  ];
  if (network.silent.includes(actor)) facts.unshift(["Own ties", "unknown: no answer"]);
  return facts.filter(([, text]) => text);
}

// Draws over the figure, in its units. Names and lines keep their size on the screen.
class Overlay {
  constructor(svg, network) {
    Object.assign(this, { svg, network, marks: shape("g", { class: "painted" }), focus: shape("g", { class: "overlay" }) });
    svg.append(this.marks, this.focus);
  }

  get pixel() {
    return this.svg.viewBox.baseVal.width / this.svg.getBoundingClientRect().width;
  }

  nearest(event) {
    const at = new DOMPoint(event.clientX, event.clientY).matrixTransform(this.svg.getScreenCTM().inverse());
    const { x, y, size } = this.network;
    const gaps = x.map((_, k) => Math.hypot(x[k] - at.x, y[k] - at.y));
    const least = Math.min(...gaps);
    return least <= size / 2 + (event.pointerType === "touch" ? 22 : 10) * this.pixel ? gaps.indexOf(least) : null;
  }

  mark({ looks, codes }, actor, radius = this.network.size / 2) {
    return mark(looks[codes[actor]], this.network.x[actor], this.network.y[actor], radius);
  }

  paint(colouring) {
    this.marks.replaceChildren(...(colouring?.codes.map((_, actor) => this.mark(colouring, actor)) ?? []));
  }

  highlight(actor, lists, colouring, visited) {
    this.focus.replaceChildren();
    if (actor === null) return;
    const { x, y, top, size } = this.network, pixel = this.pixel;
    const radius = Math.max(size / 2, 3 * pixel);
    const others = [...new Set(lists.flatMap(({ ties }) => ties.map(({ other }) => other)))];
    const ringed = visited === null ? [actor] : [actor, visited];
    const ring = { r: 1.5 * radius + 2 * pixel, fill: "none", stroke: INK, "stroke-width": 2 * pixel };
    filled(this.focus, {}, [
      shape("rect", { y: top, width: "100%", height: "100%", fill: "white", opacity: 0.82 }),
      lists.flatMap((list) => list.ties.map(({ other }) => this.tie(actor, other, list, radius, pixel))),
      [...others, actor].map((each) => this.mark(colouring, each, radius)),
      ringed.map((each) => shape("circle", { cx: x[each], cy: y[each], ...ring })),
    ]);
    this.name([...new Set([...ringed, ...(others.length <= MOST_NAMED ? others : [])])], ring.r, pixel);
  }

  // Ties received are dotted. A change, or a second relation, is drawn beside the tie and not over it.
  tie(actor, other, { colour, inward, headless }, radius, pixel) {
    const { x, y } = this.network, [from, to] = inward ? [other, actor] : [actor, other];
    const length = Math.hypot(x[to] - x[from], y[to] - y[from]);
    const angle = (Math.atan2(y[to] - y[from], x[to] - x[from]) * 180) / Math.PI;
    const end = Math.max(length - (inward ? 1.5 * radius + 4 * pixel : 1.4 * radius), length / 2);
    const head = `M${end} 0l${-8 * pixel} ${-3 * pixel}v${6 * pixel}Z`;
    const dashes = inward ? `${2 * pixel} ${3 * pixel}` : "none";
    return shape("g", {
      class: "tie", fill: colour,
      transform: `translate(${x[from]} ${y[from]}) rotate(${angle}) translate(0 ${colour === INK ? 0 : 4 * pixel})`,
    },
    shape("path", { d: `M0 0H${end - pixel}`, stroke: colour, "stroke-width": 1.2 * pixel, "stroke-dasharray": dashes }),
    headless ? [] : shape("path", { d: head }));
  }

  // Each name takes the first free side of its mark, starting with the one away from the actor.
  name(actors, gap, pixel) {
    const { x, y, labels } = this.network, size = 13 * pixel, edge = this.svg.viewBox.baseVal;
    const taken = [{ left: x[actors[0]] - gap, top: y[actors[0]] - gap, width: 2 * gap, height: 2 * gap }];
    const apart = (a, b) =>
      a.left >= b.left + b.width || b.left >= a.left + a.width || a.top >= b.top + b.height || b.top >= a.top + a.height;
    for (const actor of actors) {
      const letters = [...labels[actor]], first = actor === actors[0];
      const label = letters.length > 24 ? `${letters.slice(0, 23).join("")}…` : labels[actor];
      const text = shape("text", { "font-size": size, "font-weight": first ? 700 : 400 }, label);
      this.focus.append(text);
      const width = text.getComputedTextLength(), reach = gap + pixel;
      const sides = [[reach, -size / 2], [-reach - width, -size / 2]];
      if (x[actor] < x[actors[0]]) sides.reverse();
      const boxes = [...sides, [-width / 2, -reach - size], [-width / 2, reach]].map(([dx, dy]) => (
        { left: x[actor] + dx, top: y[actor] + dy, width, height: size }));
      const inside = (box) => box.left >= 0 && box.left + width <= edge.width && box.top + size <= edge.height;
      const box = boxes.find((box) => inside(box) && taken.every((other) => apart(box, other)));
      if (box) taken.push(box);
      if (box) filled(text, { x: box.left, y: box.top + 0.82 * size }, []);
      else text.remove();
    }
  }
}

class Explorer {
  chosen = null; // Stays until it is cleared.
  shown = null; // The chosen actor, or one under the pointer.
  lists = [];
  visited = null; // A place among the shown actor's ties, reached with the up and down keys.

  constructor(figure) {
    const network = JSON.parse(figure.dataset.network);
    const parts = { box: ".scroll", panel: ".panel", key: ".key", search: "input", menu: "select", matches: ".matches", spoken: ".spoken" };
    for (const [name, selector] of Object.entries(parts)) this[name] = figure.querySelector(selector);
    Object.assign(this, { figure, network, hint: [...this.panel.children] });
    this.overlay = new Overlay(this.box.querySelector("svg"), network);
    this.order = [...network.labels.keys()].sort((a, b) => collator.compare(network.labels[a], network.labels[b]));
    this.menu.append(...network.colourings.map(({ name }) => html("option", {}, name || "Nothing")));
    this.menu.parentElement.hidden = network.colourings.length < 2;
    this.panel.hidden = figure.querySelector(".controls").hidden = false;
    figure.classList.add("live");
    filled(this.box, { role: "application", "aria-label": `Network. ${this.hint[1].textContent}` }, []);
    this.overlay.svg.setAttribute("aria-hidden", true);
    this.listen();
    this.recolour();
  }

  listen() {
    const { box, figure, overlay, search } = this, zoom = figure.querySelector(".zoom");
    box.addEventListener("pointermove", (event) => {
      if (event.pointerType === "touch") return;
      const actor = overlay.nearest(event);
      box.classList.toggle("near", actor !== null);
      if ((actor ?? this.chosen) !== this.shown) this.show(actor ?? this.chosen);
    });
    box.addEventListener("pointerleave", () => this.shown !== this.chosen && this.show(this.chosen));
    // Not every browser tells a click's kind of pointer, and a swipe ends in no pointerup.
    overlay.svg.addEventListener("pointerup", (event) => event.button || this.choose(overlay.nearest(event)));
    box.addEventListener("focus", () => {
      if (this.shown !== null || !box.matches(":focus-visible")) return;
      this.show(this.order[0]);
      this.speak();
    });
    box.addEventListener("blur", () => this.shown !== this.chosen && this.show(this.chosen));
    box.addEventListener("keydown", (event) => this.press(event));
    figure.addEventListener("keydown", (event) => event.key === "Escape" && this.choose(null));
    search.addEventListener("input", () => this.find(0));
    search.addEventListener("keydown", (event) => event.key === "Enter" && this.find(1));
    this.menu.addEventListener("change", () => this.recolour());
    zoom.addEventListener("click", () => {
      zoom.setAttribute("aria-pressed", figure.classList.toggle("enlarged"));
      this.reveal(this.chosen);
    });
    let width; // The key and the overlay depend on it.
    new ResizeObserver(([{ contentRect }]) => {
      if (width !== (width = contentRect.width)) requestAnimationFrame(() => this.recolour());
    }).observe(overlay.svg);
  }

  get colouring() {
    return this.network.colourings[this.menu.selectedIndex];
  }

  // The figure's own key serves while it is true, large enough to read, and in view.
  recolour() {
    const repainted = this.menu.selectedIndex > 0 || !this.network.drawn;
    const keyed = repainted || this.overlay.pixel > 1.1 || this.figure.matches(".enlarged");
    this.figure.classList.toggle("recoloured", repainted);
    this.figure.classList.toggle("keyed", keyed);
    this.key.hidden = !keyed;
    this.key.replaceChildren(...(keyed ? keyEntries(this.colouring, this.network.lines) : []));
    this.overlay.paint(repainted ? this.colouring : null);
    this.highlight();
  }

  get ties() {
    return this.lists.flatMap(({ heading, ties }) => ties.map((tie) => ({ heading, ...tie })));
  }

  highlight() {
    this.overlay.highlight(this.shown, this.lists, this.colouring, this.ties[this.visited]?.other ?? null);
  }

  show(actor) {
    Object.assign(this, { shown: actor, visited: null, lists: actor === null ? [] : listsOf(this.network, actor) });
    this.figure.classList.toggle("chosen", actor !== null);
    this.panel.replaceChildren(...(actor === null ? this.hint : this.describe(actor)));
    this.highlight();
  }

  choose(actor, searching = false) {
    if (!searching) this.search.value = "";
    this.matches.replaceChildren();
    this.show((this.chosen = actor));
    this.reveal(actor);
    this.speak();
  }

  // Not tab stops: a hub has hundreds of them, and the arrow keys reach them all.
  button(actor, text, attributes = {}) {
    const button = html("button", { type: "button", tabindex: -1, ...attributes }, text);
    button.addEventListener("click", () => {
      this.box.focus({ preventScroll: true });
      this.choose(actor);
    });
    return button;
  }

  describe(actor) {
    const { labels } = this.network;
    const lists = this.lists.flatMap(({ heading, ties, colour, inward }) => [
      html("h4", { class: inward ? "inward" : "", style: `border-color: ${colour}` }, `${heading} (${ties.length})`),
      html("div", { class: "ties" }, ties.map(({ other, note }) =>
        this.button(other, note ? `${labels[other]} (${note})` : labels[other]))),
    ]);
    const table = (facts) => html("dl", {}, facts.flatMap(([title, text]) => [html("dt", {}, title), html("dd", {}, text)]));
    const attributes = looksOf(this.network.colourings.slice(1), actor);
    const clear = actor === this.chosen ? [this.button(null, "Clear", { class: "clear" })] : [];
    return [...clear, html("h3", {}, labels[actor]), table(factsOf(this.network, actor)), ...lists, table(attributes)];
  }

  speak() {
    if (this.shown === null) return void (this.spoken.textContent = "No actor is chosen.");
    const counts = this.lists.map(({ heading, ties }) => `${heading} ${ties.length}`);
    const facts = factsOf(this.network, this.shown).map((fact) => fact.join(": "));
    this.spoken.textContent = `${[this.network.labels[this.shown], ...counts, ...facts].join(". ")}.`;
  }

  // Scroll an enlarged figure to an actor who is out of view.
  reveal(actor) {
    if (actor === null) return;
    const { box } = this, [x, y] = [this.network.x, this.network.y].map((each) => each[actor] / this.overlay.pixel);
    const [across, down] = [(x - box.scrollLeft) / box.clientWidth, (y - box.scrollTop) / box.clientHeight];
    if (Math.min(across, down) < 0 || Math.max(across, down) > 1) {
      box.scrollTo(x - box.clientWidth / 2, y - box.clientHeight / 2);
    }
  }

  press(event) {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const { order } = this, place = order.indexOf(this.shown);
    const action = {
      ArrowRight: () => this.choose(order[(place + 1) % order.length]),
      ArrowLeft: () => this.choose(order.at(Math.max(place, 0) - 1)),
      Home: () => this.choose(order[0]),
      End: () => this.choose(order.at(-1)),
      ArrowDown: () => this.visit((this.visited ?? -1) + 1),
      ArrowUp: () => this.visit((this.visited ?? 0) - 1),
      Enter: () => this.choose(this.ties[this.visited]?.other ?? this.shown),
    }[event.key];
    if (action) event.preventDefault();
    action?.();
  }

  visit(place) {
    const { ties } = this;
    if (!ties.length) return;
    this.visited = (place + ties.length) % ties.length;
    const buttons = [...this.panel.querySelectorAll(".ties button")], current = buttons[this.visited];
    for (const button of buttons) button.classList.toggle("current", button === current);
    this.panel.scrollBy(0, current.getBoundingClientRect().bottom - this.panel.getBoundingClientRect().bottom + 40);
    this.spoken.textContent = `${ties[this.visited].heading} ${current.textContent}.`;
    this.highlight();
  }

  // Choose the best match, or with a step of 1 the next: whole names first, then beginnings.
  find(step) {
    const wanted = plain(this.search.value.trim()), { labels } = this.network;
    if (!wanted) return this.choose(null, true);
    const rank = (actor) => [plain(labels[actor]) === wanted, plain(labels[actor]).startsWith(wanted), true].indexOf(true);
    const found = this.order.filter((actor) => plain(labels[actor]).includes(wanted)).sort((a, b) => rank(a) - rank(b));
    const place = step && (found.indexOf(this.chosen) + 1) % found.length;
    this.choose(found[place] ?? null, true);
    const next = found.slice(place, place + 6).map((actor) =>
      this.button(actor, labels[actor], { class: actor === this.chosen ? "current" : "" }));
    const count = found.length ? `Match ${place + 1} of ${found.length}; Enter goes to the next. ` : "No actor matches.";
    this.matches.replaceChildren(...(found.length === 1 ? [] : [count, ...next]));
    if (found.length !== 1) this.spoken.textContent = found.length ? count + this.spoken.textContent : count;
  }
}

for (const figure of document.querySelectorAll(".explorer")) new Explorer(figure);
