"use strict";
const claims = document.getElementById("claims");
const pieces = [...document.querySelectorAll("#source span")];

// Marks the pieces of the source that a claim or a phrase points to, and gives the first.
function light(element, name) {
  const places = JSON.parse(element?.dataset.source ?? "[]");
  const isLit = ({ dataset }) => places.some(([start, end]) => start <= dataset.at && dataset.at < end);
  for (const piece of pieces) piece.classList.toggle(name, isLit(piece));
  element?.classList.add("chosen");
  return pieces.find(isLit);
}

function choose(element) {
  for (const own of claims.querySelectorAll(".chosen")) own.classList.remove("chosen");
  const sentence = light(element.closest("li"), "evidence");
  const phrase = light(element.closest("a"), "phrase");
  (phrase ?? sentence)?.scrollIntoView({ block: "center" });
}

for (const event of ["click", "focusin"]) claims.addEventListener(event, ({ target }) => choose(target));
const failing = claims.querySelector(".not-backed");
if (failing) {
  failing.scrollIntoView({ block: "nearest" });
  choose(failing);
}
