// Opens a frame of its own in a closed shadow root, once a marked field holds `data-menu-at` characters.
function offer({ target }) {
  if (target.dataset?.menuAt !== String(target.value?.length)) return;
  delete target.dataset.menuAt;
  const frame = Object.assign(document.createElement("iframe"), { src: chrome.runtime.getURL("menu.html") });
  const host = document.createElement("saved-logins");
  host.attachShadow({ mode: "closed" }).append(frame);
  document.body.append(host);
  document.body.dataset.menus = Number(document.body.dataset.menus ?? 0) + 1;
}

addEventListener("focusin", offer);
addEventListener("input", offer);
