import { basicSetup, EditorView } from "codemirror";

const view = new EditorView({
  doc: "First draft",
  extensions: [basicSetup, EditorView.contentAttributes.of({ id: "editor", "aria-label": "Editor" })],
  parent: document.getElementById("app"),
});

window.state = () => ({ text: view.state.doc.toString() });
