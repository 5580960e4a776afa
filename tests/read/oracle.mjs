// Chrome's own accessibility tree, as the judge of roles and names.

const CONTROLS = new Set(
  `button link textbox searchbox checkbox radio combobox listbox option menuitem menuitemcheckbox menuitemradio tab
  switch slider spinbutton treeitem DisclosureTriangle ColorWell Date DateTime InputTime heading`.split(/\s+/),
);

const key = (role, name) => `${role} ${JSON.stringify(name.replace(/\s+/g, " ").trim())}`;

/** The controls and headings of the target's main document, but for those that snapshots omit for lack of area. */
export async function chromeControls(target) {
  const [{ nodes }, { documents }] = await Promise.all([
    target.send("Accessibility.getFullAXTree"),
    target.send("DOMSnapshot.captureSnapshot", { computedStyles: [] }),
  ]);
  const [{ nodes: dom, layout }] = documents;
  const authored = new Set(dom.backendNodeId);
  const empty = new Set();
  layout.nodeIndex.forEach((node, index) => {
    const [, , width, height] = layout.bounds[index];
    if (!width || !height) empty.add(dom.backendNodeId[node]);
  });
  const roleOf = ({ role, properties }) => {
    const has = (name) => properties?.some((property) => property.name === name);
    // Snapshots call an editor a textbox, where Chrome says generic.
    return role.value === "generic" && has("editable") && has("focusable") ? "textbox" : role.value;
  };
  return nodes
    .filter((node) => !node.ignored && authored.has(node.backendDOMNodeId))
    .filter((node) => !empty.has(node.backendDOMNodeId) || node.role.value === "textbox")
    .filter((node) => CONTROLS.has(roleOf(node)))
    .map((node) => key(roleOf(node), node.name?.value ?? ""));
}

/** Compares Chrome's controls with a snapshot's parsed lines. What only one side has counts against `agreed`. */
export function compare(chrome, lines) {
  const ours = lines.filter(({ role }) => CONTROLS.has(role)).map(({ role, name }) => key(role, name));
  const balance = new Map();
  for (const control of chrome) balance.set(control, (balance.get(control) ?? 0) + 1);
  for (const control of ours) balance.set(control, (balance.get(control) ?? 0) - 1);
  const surplus = (sign) => [...balance].flatMap(([control, count]) => Array(Math.max(0, count * sign)).fill(control));
  const [missing, extra] = [surplus(1), surplus(-1)];
  return { total: Math.max(chrome.length, ours.length), agreed: chrome.length - missing.length, missing, extra };
}
