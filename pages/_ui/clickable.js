export default function ({ parentElement, data, setTriggerValue }) {
  const root = parentElement.querySelector(".dimred-clickable") ?? parentElement.appendChild(
    Object.assign(document.createElement("div"), { className: "dimred-clickable" }));
  if (root.markup !== data.markup) {
    const [scrolled, focused] = [root.firstChild?.scrollTop, root.querySelector(":focus")?.dataset.action];
    root.innerHTML = root.markup = data.markup;
    if (scrolled) root.firstChild.scrollTop = scrolled;
    root.querySelector(`[data-action="${focused}"]`)?.focus({ preventScroll: true });
  }
  Object.assign(root.dataset, { chart: data.name, state: "final" });
  root.onclick = ({ target }) => {
    const action = target.closest("[data-action]")?.dataset.action;
    if (action) setTriggerValue("click", action);
  };
}
