// Tells why something failed. For a change that is not saved, it asks what to do with it.
const RETRY_DELAY = 1000;
const OFFERS = {
  busy: { advice: "The change is kept, and is saved as soon as that run ends." },
  conflict: { save: "Keep my change", discard: "Show the other" },
  disk: { advice: "Make room on the disk, or put it back, and try again.", save: "Try again" },
  stopped: { advice: "Then check this photo." },
};

const trouble = {
  element: $("#trouble"),
  isAsking: false,

  tell(message) {
    if (!this.isAsking) this.show(message, {});
  },

  // Resolves to "save" or "discard". The notice stays until `clear`, so retries do not flicker.
  ask(photo, { kind, message }) {
    const { advice = "", ...labels } = OFFERS[kind] ?? { save: "Try again" };
    this.show(`Your change to ${photo.name} is not saved yet. ${message} ${advice}`, {
      ...(kind !== "stopped" && { discard: "Discard the change" }),
      ...labels,
    });
    this.isAsking = true;
    editor.refresh();
    return new Promise((resolve) => {
      onPress($(".toolbar", this.element), resolve);
      if (kind === "busy") setTimeout(resolve, RETRY_DELAY, "save");
    });
  },

  show(text, labels) {
    if ($("p", this.element).textContent !== text) $("p", this.element).textContent = text;
    for (const button of $(".toolbar", this.element).children) {
      button.textContent = labels[button.value] ?? "";
      button.hidden = !labels[button.value];
    }
    this.element.hidden = false;
  },

  clear() {
    this.isAsking = false;
    this.element.hidden = true;
  },
};
