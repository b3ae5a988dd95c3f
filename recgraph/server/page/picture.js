"use strict";

// Every text of the store reaches the page through here, as a text node and never as markup.
function element(tag, attributes, ...children) {
  const made = ["svg", "path"].includes(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children.filter((child) => child));
  return made;
}

// Lines from sources on the left to items on the right. A flow is {source, place, share}.
function picture(flows, items) {
  const middles = new Map();
  for (const { source, place, share } of flows) {
    const [sum, weight] = middles.get(source) ?? [0, 0];
    middles.set(source, [sum + place * Math.abs(share), weight + Math.abs(share)]);
  }
  const middle = (source) => middles.get(source)[0] / middles.get(source)[1];
  const sources = [...middles.keys()].sort((one, other) => middle(one) - middle(other));
  const largest = Math.max(...flows.map(({ share }) => Math.abs(share)));
  const lines = flows.map(({ source, place, share }) => {
    const from = (100 * (sources.indexOf(source) + 0.5)) / sources.length;
    const to = (100 * (place + 0.5)) / items.length;
    return element("path", {
      d: `M0 ${from} C50 ${from} 50 ${to} 100 ${to}`,
      class: share < 0 ? "against" : "for",
      "stroke-width": Math.max(1, (7 * Math.abs(share)) / largest),
    });
  });
  const column = (texts) =>
    element("ul", {}, ...texts.map((text) => element("li", { title: text }, text)));
  const drawing = { viewBox: "0 0 100 100", preserveAspectRatio: "none", "aria-hidden": "true" };
  return element(
    "div", { class: "paths" }, column(sources), element("svg", drawing, ...lines), column(items),
  );
}

