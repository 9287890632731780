// What keeps a tab in step: with the other tabs of its project, and with what was just typed.
const shared = (window.dimredFrame ??= start());

function start() {
  const state = { channel: new BroadcastChannel("dimred"), typedAt: null };
  state.channel.onmessage = ({ data: news }) => {
    const own = state.data;
    if (!own.project) return;
    if (news.forgot) state.refresh();
    else if (news.project === own.project && news.revision > own.revision) state.isBehind = true;
    catchUp();
  };
  // A hidden tab waits, so that it starts no work that nobody sees.
  const catchUp = () => {
    if (!state.isBehind || document.hidden) return;
    state.isBehind = false;
    state.refresh();
  };
  document.addEventListener("visibilitychange", catchUp);

  // On a narrow screen the links are in the sidebar, which would go on covering the chosen page.
  document.addEventListener("click", ({ target }) => {
    const open = "[data-testid=stSidebarCollapseButton] [aria-expanded=true]";
    if (target.closest("[data-testid=stSidebarNavLink]")) setTimeout(() => document.querySelector(open)?.click());
  });

  // Text reaches the server when its box is left. A download that is clicked at that moment is
  // held until the page has been drawn again with the new text.
  document.addEventListener("change", ({ target }) => {
    if (target.matches("input[type=text]:not([role=combobox]), textarea")) {
      state.typedAt = { run: latestRun(), time: Date.now() };
    }
  }, true);
  document.addEventListener("click", (event) => {
    const box = event.target.closest("[data-testid=stDownloadButton]");
    if (!box || !state.typedAt) return;
    event.stopPropagation();
    const own = [...box.closest("[class*=st-key-download-]").classList].find((name) => name.startsWith("st-key-"));
    whenCurrent(state.typedAt, () => {
      state.typedAt = null;
      document.querySelector(`.${CSS.escape(own)} button`)?.click();
    });
  }, true);
  return state;
}

function latestRun() {
  return document.querySelector("[data-run]")?.dataset.run;
}

function whenCurrent(typed, then) {
  const isIdle = document.querySelector("[data-testid=stApp]").dataset.testScriptState === "notRunning";
  const startedNoRun = Date.now() - typed.time > 5000;  // as text that Streamlit sees no change in
  if (isIdle && (latestRun() !== typed.run || startedNoRun)) then();
  else setTimeout(() => whenCurrent(typed, then), 30);
}

export default function ({ data, setTriggerValue }) {
  const before = shared.data;
  Object.assign(shared, { data, refresh: () => setTriggerValue("refresh", Date.now()) });
  if (before && data.forgot !== before.forgot) shared.channel.postMessage({ forgot: true });
  else if (before && data.revision !== before.revision) {
    shared.channel.postMessage({ project: data.project, revision: data.revision });
  }
}
