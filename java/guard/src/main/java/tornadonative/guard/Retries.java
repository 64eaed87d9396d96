package tornadonative.guard;

/**
 * Keeps a task graph that stopped halfway from running again. TornadoVM would resume behind the failed step. Starting
 * over is no better: it would repeat tasks and batches that have already changed their data in place.
 */
public final class Retries {
    private static final String REFUSAL = "this task graph stopped halfway in an earlier execution, and cannot run "
            + "again; close the plan and create one from a new snapshot(). It stopped with: ";

    private Retries() {
    }

    /** Throws unless {@code failure}, which ended an earlier execution, is null. */
    public static void refuseAfter(Throwable failure) throws Throwable {
        if (failure != null) {
            throw refusal(failure);
        }
    }

    /** It has the failure's class, by which TornadoVM decides whether to run the graph as sequential Java. */
    private static Throwable refusal(Throwable failure) {
        try {
            return failure.getClass().getConstructor(String.class).newInstance(REFUSAL + failure).initCause(failure);
        } catch (ReflectiveOperationException | IllegalStateException cannotBeReworded) {
            return failure;
        }
    }
}
