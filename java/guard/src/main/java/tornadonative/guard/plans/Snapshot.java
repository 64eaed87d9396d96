package tornadonative.guard.plans;

import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/** What the guard knows of one {@code ImmutableTaskGraph}. Plans that share a snapshot share its device buffers. */
public final class Snapshot {
    private static final AtomicLong RUNS = new AtomicLong();

    /** The open plans that include this graph and have executed something. */
    final AtomicInteger users = new AtomicInteger();
    /** The same, with those that have been closed. */
    final AtomicInteger usersEver = new AtomicInteger();

    private final Object immutable;
    /** The {@code TornadoTaskGraph} behind it. */
    private final Object graph;
    private final List<Argument> arguments = new ArrayList<>();
    private final Map<Object, Argument> argumentsByObject = new IdentityHashMap<>();
    private Snapshot reduction;
    private long lastRun;
    private boolean leftResultsOnHost;
    private boolean completedOnDevice;
    /** Whether a plan was closed since the last execution, and left the buffers to another. */
    private boolean outlivedAPlan;
    private boolean batched;
    private boolean inPieces;

    private Snapshot(Object immutable) {
        this.immutable = immutable;
        graph = Reflect.get(Reflect.get(immutable, "taskGraph"), "taskGraphImpl");
    }

    /** The one that {@link PlanHooks} keeps in a field of the snapshot. */
    public static Snapshot of(Object immutable) {
        Snapshot known = Reflect.get(immutable, PlanHooks.SNAPSHOT_FIELD);
        return known != null ? known : attach(immutable);
    }

    /** Takes the {@code TornadoExecutionPlan} of a reduction. */
    public static Snapshot onlyGraphOf(Object plan) {
        return of(Reflect.<List<?>>get(Reflect.get(plan, "tornadoExecutor"), "immutableTaskGraphList").get(0));
    }

    private static synchronized Snapshot attach(Object immutable) {
        if (Reflect.get(immutable, PlanHooks.SNAPSHOT_FIELD) == null) {
            Reflect.set(immutable, PlanHooks.SNAPSHOT_FIELD, new Snapshot(immutable));
        }
        return Reflect.get(immutable, PlanHooks.SNAPSHOT_FIELD);
    }

    public Object immutable() {
        return immutable;
    }

    public Object graph() {
        return graph;
    }

    public <T> T field(String name) {
        return Reflect.get(graph, name);
    }

    public Object context() {
        return field("executionContext");
    }

    /**
     * With a virtual device TornadoVM only generates code, so no graph has buffers or needs any. It reads that setting
     * once, and the property may have changed since.
     */
    public boolean isVirtual() {
        return Reflect.option(graph, "VIRTUAL_DEVICE_ENABLED");
    }

    public List<?> tasks() {
        return Reflect.get(context(), "tasks");
    }

    public String name() {
        return field("taskGraphName");
    }

    /** The device that TornadoVM's own downloads and {@code close()} take for that of all the graph's tasks. */
    public Object defaultDevice() {
        Object settings = Reflect.get(context(), "meta");
        return Reflect.call(settings, Reflect.has(settings, "getXPUDevice", 0) ? "getXPUDevice" : "getLogicDevice");
    }

    public boolean isInUse() {
        return users.get() > 0;
    }

    void noteOutlivedAPlan() {
        outlivedAPlan = true;
    }

    /**
     * A plan that follows a closed one uploads its {@code FIRST_EXECUTION} inputs. It must do so too if a third plan,
     * which may just have been left open, kept the buffers. What that one may have made on the device stays.
     */
    void startPlan() {
        for (Argument argument : outlivedAPlan ? running().arguments() : List.<Argument>of()) {
            if (!argument.isWritten() && !argument.isConsumed() && !argument.isOnDemand()) {
                argument.copies().forEach(Copy::markStale);
            }
        }
    }

    void run(Consumer<Object> execution) {
        outlivedAPlan = false;
        // Each execution that gets to its end on the device leaves a new event.
        Object before = field("event");
        lastRun = RUNS.incrementAndGet();
        leftResultsOnHost = false;
        execution.accept(immutable);
        leftResultsOnHost = field("event") == before;
        completedOnDevice |= !leftResultsOnHost;
    }

    /** Grows with each execution of any graph, and is 0 before this one's first. */
    public long lastRun() {
        return lastRun;
    }

    static long latestRun() {
        return RUNS.get();
    }

    boolean hasCompletedOnDevice() {
        return completedOnDevice;
    }

    /** True after a run as sequential Java, and for the results of a reduction. */
    public boolean leftResultsOnHost() {
        return leftResultsOnHost;
    }

    public boolean ranAsJava() {
        return running().leftResultsOnHost;
    }

    /** The batch size counts when the graph is compiled, and later changes have no effect. */
    void noteBatchSize() {
        long batchBytes = Reflect.get(context(), "batchSize");
        if (field("vm") == null && batchBytes > 0) {
            batched = true;
            inPieces = false;
            for (Argument argument : arguments()) {
                inPieces |= argument.arrayBytes() > batchBytes;
            }
        }
    }

    public boolean isBatched() {
        return batched;
    }

    /** Whether it runs in several batches, so that the device never has the whole of an array. */
    public boolean isInPieces() {
        return inPieces;
    }

    /** TornadoVM runs a graph that has a reduction as another graph, in a plan of its own. Null for the rest. */
    public Object reductionPlan() {
        Object rewritten = field("reduceTaskGraph");
        return rewritten == null ? null : Reflect.get(rewritten, "executionPlan");
    }

    /** The graph that reaches the device: that of the {@link #reductionPlan}, or else this one. */
    public Snapshot running() {
        if (reduction == null && reductionPlan() != null) {
            reduction = onlyGraphOf(reductionPlan());
        }
        return reduction == null ? this : reduction;
    }

    /** TornadoVM adds an object to a graph whenever it looks one up there in vain, so this list may grow. */
    public List<Argument> arguments() {
        List<?> states = Reflect.get(context(), "objectState");
        while (arguments.size() < states.size()) {
            Argument argument = new Argument(this, states.get(arguments.size()));
            arguments.add(argument);
            argumentsByObject.put(argument.object(), argument);
        }
        return arguments;
    }

    /** The object as the {@link #running} graph has it, or else as this one does. Null if neither knows it. */
    public Argument find(Object object) {
        Argument running = running() == this ? null : running().find(object);
        if (running != null) {
            return running;
        }
        if (arguments.isEmpty()) {
            arguments();
        }
        return argumentsByObject.get(object);
    }

    /** An exception for something that this graph cannot do. The text follows the graph's name. */
    public RuntimeException refusal(String text) {
        return Reflect.exception(graph, "TornadoRuntimeException", "the task graph " + name() + " " + text);
    }
}
