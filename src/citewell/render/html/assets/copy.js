// Copies a passage's quoted words with their source, ready to paste into a draft.

export async function copyQuote(button) {
  const foot = button.parentElement;
  const exhibit = foot.closest(".exhibit");
  const marks = [...foot.previousElementSibling.querySelectorAll("mark")];
  const source = [
    exhibit.querySelector("cite").textContent,
    foot.querySelector(".locator").textContent,
    foot.querySelector("a")?.href,
  ];
  const words = marks.map((mark) => `“${mark.textContent}”`).join("\n");
  try {
    await navigator.clipboard.writeText(`${words}\n${source.filter(Boolean).join(", ")}`);
    button.textContent = "Copied";
  } catch {
    button.textContent = "The browser refused to copy";
  }
  setTimeout(() => (button.textContent = "Copy quote"), 2000);
}
