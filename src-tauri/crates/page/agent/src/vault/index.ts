export { armField, checkField, confirmField, createdAt, focusField, markFilled } from "./field.ts";
export { checkForm, emptyForm, enterForm } from "./form.ts";
export { forgetPost, scanText } from "./scan.ts";
export { textToMatch } from "./text.ts";
export { setWary } from "./wary.ts";
