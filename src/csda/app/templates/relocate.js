// Asks where the photos are, when the one on the stage cannot be read.
const relocation = {
  form: $("#relocate"),

  offer(lack) {
    this.form.hidden = lack?.kind !== "missing";
    $("b", this.form).textContent = lack?.message ?? "";
    if (lack && this.form.hidden) trouble.tell(lack.message);
  },

  async search() {
    const note = $(".note", this.form);
    const { photo } = editor;
    $("button", this.form).disabled = true;
    note.textContent = "Searching…";
    const timer = setInterval(async () => {
      const [done, total] = await (await ask("search")).json();
      if (total && $("button", this.form).disabled) note.textContent = `Searched ${done} of ${total} photos…`;
    }, 500);
    try {
      const { found } = await (await post("search", { folder: $("input", this.form).value })).json();
      if (found) await editor.open(editor.photo);
      const isLacking = editor.photo === photo && !this.form.hidden;
      note.textContent = isLacking ? `That folder holds ${found || "none"} of the missing photos, and not this one.` : "";
    } catch (error) {
      note.textContent = error.message;
    }
    clearInterval(timer);
    $("button", this.form).disabled = false;
  },
};

relocation.form.onsubmit = (event) => {
  event.preventDefault();
  relocation.search();
};
