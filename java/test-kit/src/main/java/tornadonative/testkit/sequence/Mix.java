package tornadonative.testkit.sequence;

import java.util.List;

/**
 * How often a {@link Sequence} does the things that are slow.
 *
 * @param edgesKib the sizes at which a transfer changes its route or its number of chunks, the largest last
 * @param largeRarity one buffer in this many has such a size
 * @param churnRarity of the turns to replace a buffer or a queue, one in this many is taken
 */
public record Mix(List<Integer> edgesKib, int largeRarity, int churnRarity) {
    /** The most cases in the fewest steps. */
    public static final Mix VARIED = new Mix(List.of(64, 1024, 2048, 4096, 6144, 8192), 8, 1);
    /** Mostly small transfers and tasks, so that millions of them take a minute. */
    public static final Mix QUICK = new Mix(List.of(64, 4096), 128, 16);
}
