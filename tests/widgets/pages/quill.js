import Quill from "quill";
import "quill/dist/quill.snow.css";

document.getElementById("app").innerHTML = "<div id=host><p>First draft</p></div>";
const quill = new Quill("#host", { theme: "snow" });
quill.root.id = "editor";
quill.root.ariaLabel = "Editor";

window.state = () => ({ text: quill.getText().replace(/\n$/, ""), html: quill.getSemanticHTML() });
