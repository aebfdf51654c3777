// What a run's status means for the page. Each takes a report or an entry.

export const isActive = ({ status }) => ["queued", "running"].includes(status);
export const isFinished = ({ status }) => ["complete", "partial", "no_evidence"].includes(status);
