import { mount } from "svelte";
import App from "./App.svelte";
import { connect } from "./session.svelte.ts";
import "./styles/theme.css";
import "./styles/controls.css";
import "./styles/layout.css";

// The webview's own menu offers Back and Reload, which mean nothing here. Fields and selections keep theirs.
document.addEventListener("contextmenu", (event) => {
  if (!(event.target instanceof HTMLInputElement) && getSelection()?.isCollapsed) event.preventDefault();
});

connect();
mount(App, { target: document.body });
