/** HTML that is safe as it stands. Any other value in a template is text, and is escaped. */
export type Markup = Readonly<{ html: string }>;

type Value = string | number | Markup | readonly Markup[];

function render(value: Value): string {
  if (typeof value === "object") return "html" in value ? value.html : value.map(render).join("");
  return String(value).replace(/[&<>"']/g, (char) => `&#${char.charCodeAt(0)};`);
}

export function markup(template: TemplateStringsArray, ...values: readonly Value[]): Markup {
  return { html: String.raw({ raw: template }, ...values.map(render)) };
}
