package tornadonative.guard.plans;

import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Gives each graph of a plan the device buffers of the arrays that it consumes. */
public final class Handovers {
    /** A consumed object, and where it came from last time. */
    private static final class Need {
        final Argument argument;
        /** The graphs that it was asked of by name, or else all the plan's. */
        final List<Snapshot> producers;
        final boolean isDownloaded;
        Snapshot giver;
        Copy theirs;
        Copy ours;
        /** No graph of the plan has a buffer for it, and only another plan could give one to any of them. */
        boolean isOnlyNamed;

        Need(Argument argument, List<Snapshot> producers) {
            this.argument = argument;
            this.producers = producers;
            isDownloaded = argument.isRegularOutput();
        }

        /** A language model asks this hundreds of times for each token, and the answer is nearly always yes. */
        boolean isMetAsBefore() {
            Object buffer = giver == null || giver != Plan.ranBefore(producers, null) ? null : theirs.buffer();
            return buffer != null && buffer == ours.buffer();
        }
    }

    private final Plan plan;
    private final Map<Snapshot, List<Need>> needsByGraph = new IdentityHashMap<>();

    public Handovers(Plan plan) {
        this.plan = plan;
    }

    public void execute(Object immutable, Consumer<Object> execution) {
        Snapshot graph = Snapshot.of(immutable);
        List<Need> needs = needsOf(graph);
        for (Need need : needs) {
            boolean isNowhere = need.isOnlyNamed && plan.hasItsGraphsToItself();
            if (!isNowhere && !need.isMetAsBefore()) {
                Argument named = source(need.producers, need.argument);
                Argument source = named == null ? source(plan.graphs(), need.argument) : named;
                handOver(source, need, graph);
                need.isOnlyNamed = source == null && isOnlyNamed(need.argument.object());
            }
        }
        execution.accept(immutable);
        for (Need need : needs) {
            if (plan.hasFallenBack()) {
                requireSameSide(graph, need.argument);
            }
            if (need.isDownloaded) {
                downloadIfUnchanged(graph.find(need.argument.object()));
            }
        }
    }

    private synchronized List<Need> needsOf(Snapshot graph) {
        List<Need> needs = needsByGraph.get(graph);
        if (needs == null) {
            needs = new ArrayList<>();
            Map<String, List<Object>> asked = Reflect.get(graph.context(), "persistedTaskToObjectsMap");
            boolean needsNothing = asked.isEmpty() || graph.isVirtual();
            for (Argument argument : needsNothing ? List.<Argument>of() : graph.arguments()) {
                if (argument.isConsumed()) {
                    needs.add(new Need(argument, namedFor(argument, asked)));
                }
            }
            needsByGraph.put(graph, needs);
        }
        return needs;
    }

    /** A graph that names no producer is recorded under its own name. */
    private List<Snapshot> namedFor(Argument argument, Map<String, List<Object>> asked) {
        List<Snapshot> named = new ArrayList<>();
        for (Snapshot other : plan.graphs()) {
            if (!other.name().equals(argument.graph().name())
                    && asked.getOrDefault(other.name(), List.of()).contains(argument.object())) {
                named.add(other);
            }
        }
        return named.isEmpty() ? plan.graphs() : named;
    }

    /** The object in the latest of these graphs that has it on a device, or has written it and should. */
    private static Argument source(List<Snapshot> graphs, Argument wanted) {
        for (Snapshot graph = Plan.ranBefore(graphs, null); graph != null; graph = Plan.ranBefore(graphs, graph)) {
            Argument candidate = graph.find(wanted.object());
            if (candidate != null && (candidate.current() != null || candidate.isWritten())) {
                return candidate;
            }
        }
        return null;
    }

    /**
     * Programs pass on arrays that never get a buffer, and a search for those would go through every graph each time.
     * TornadoVM makes a buffer for an array that a task takes, and for one that each execution uploads.
     */
    private boolean isOnlyNamed(Object object) {
        for (Snapshot graph : plan.graphs()) {
            Argument argument = graph.find(object);
            if (argument != null && (graph.lastRun() == 0 || argument.isUsed() || argument.isUploaded()
                    || argument.isRegularOutput())) {
                return false;
            }
        }
        return true;
    }

    private static void handOver(Argument source, Need need, Snapshot consumer) {
        Argument wanted = need.argument;
        if ((consumer.isInPieces() || source != null && source.graph().isInPieces()) && wanted.isUsed()) {
            throw consumer.refusal("consumes " + wanted + " from the device, which under withBatch() holds only one "
                    + "batch of it. Pass it on with transferToHost and transferToDevice, at EVERY_EXECUTION");
        }
        Copy theirs = source == null ? wanted.current() : source.current();
        if (theirs == null || source != null && source.graph().isInPieces()) {
            // After a producer that ran as Java, the consumer may do so too, and then needs no buffer.
            boolean mayRunAsJava = source != null && source.graph().ranAsJava();
            if (wanted.isUsed() && !mayRunAsJava) {
                throw consumer.refusal("consumes " + wanted + " from the device, but no graph of its plan has left "
                        + "it there. First execute one that uses it and names it in persistOnDevice. The result of a "
                        + "reduction is on the host, and takes transferToDevice");
            }
            return;
        }
        Copy ours = wanted.on(theirs.device());
        if (ours.buffer() != theirs.buffer()) {
            Object device = wanted.device();
            if (device != null && !device.equals(theirs.device())) {
                throw consumer.refusal("runs on " + device + ", and consumes " + wanted + " from " + theirs.device()
                        + ". Run both graphs on one device, or pass it on through the host");
            }
            ours.setBuffer(theirs.buffer());
        }
        need.giver = source == null ? null : source.graph();
        need.theirs = theirs;
        need.ours = ours;
    }

    /** Sequential Java works on the host's arrays, so it neither sees nor leaves anything on the device. */
    private void requireSameSide(Snapshot consumer, Argument wanted) {
        List<Snapshot> graphs = plan.graphs();
        for (Snapshot other = Plan.ranBefore(graphs, consumer); other != null; other = Plan.ranBefore(graphs, other)) {
            Argument source = other.find(wanted.object());
            if (source != null && source.isWritten()) {
                if (wanted.isUsed() && (consumer.ranAsJava() ? !source.isDelivered() : other.ranAsJava())) {
                    throw consumer.refusal("consumes " + wanted + " from " + other.name() + ", but TornadoVM ran "
                            + (consumer.ranAsJava() ? consumer : other).name() + " as sequential Java, so the data "
                            + "did not arrive. -Dtornado.recover.bailout=False shows the reason");
                }
                return;
            }
        }
    }

    /** TornadoVM downloads only what the graph's own tasks write, though an earlier graph may have written it. */
    private static void downloadIfUnchanged(Argument argument) {
        Copy copy = argument.current();
        if (copy != null && !argument.isWritten() && !argument.graph().leftResultsOnHost()) {
            argument.download(copy, argument.object(), 0);
        }
    }
}
