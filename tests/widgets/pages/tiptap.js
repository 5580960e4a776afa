import { Editor } from "@tiptap/core";
import StarterKit from "@tiptap/starter-kit";

const app = document.getElementById("app");
app.innerHTML = "<button>Bold</button><div id=host></div>";
const editor = new Editor({
  element: document.getElementById("host"),
  extensions: [StarterKit],
  content: "<p>First draft</p>",
  editorProps: { attributes: { id: "editor", "aria-label": "Editor" } },
});
app.querySelector("button").addEventListener("click", () => editor.chain().focus().toggleBold().run());

window.state = () => ({ text: editor.getText({ blockSeparator: "\n" }), html: editor.getHTML() });
