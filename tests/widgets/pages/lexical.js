import { registerRichText } from "@lexical/rich-text";
import { $createParagraphNode, $createTextNode, $getRoot, createEditor } from "lexical";

document.getElementById("app").innerHTML = "<div id=editor contenteditable role=textbox aria-label=Editor></div>";
const editor = createEditor({ namespace: "test", onError: reportError });
editor.setRootElement(document.getElementById("editor"));
registerRichText(editor);
editor.update(() => $getRoot().append($createParagraphNode().append($createTextNode("First draft"))), {
  discrete: true,
});

const paragraphs = () =>
  $getRoot()
    .getChildren()
    .map((paragraph) => paragraph.getTextContent());
window.state = () => ({ text: editor.read(paragraphs).join("\n") });
