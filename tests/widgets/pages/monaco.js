import { editor } from "monaco-editor/editor/editor.api.js";

document.getElementById("app").innerHTML = '<div id=editor style="height: 300px"></div>';
const monaco = editor.create(document.getElementById("editor"), { value: "First draft", ariaLabel: "Editor" });
monaco.render(true);

window.state = () => ({ text: monaco.getValue() });
