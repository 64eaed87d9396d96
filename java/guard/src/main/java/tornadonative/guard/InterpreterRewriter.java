package tornadonative.guard;

import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/**
 * Makes TornadoVM's interpreter remember what stopped it in the middle of a task graph, and show that to
 * {@link Retries} whenever it is started. The names hold from 1.0.4 to 5.2.
 */
final class InterpreterRewriter extends ClassVisitor {
    static final String INTERPRETER = "uk/ac/manchester/tornado/runtime/interpreter/TornadoVMInterpreter";

    private static final String BYTECODES = "uk/ac/manchester/tornado/runtime/graph/TornadoVMBytecodeResult";
    private static final String FAILURE_FIELD = "tornadoNative$failure";
    private static final String THROWABLE = "Ljava/lang/Throwable;";

    private boolean recognised;

    private InterpreterRewriter(ClassVisitor next) {
        super(Opcodes.ASM9, next);
    }

    static byte[] rewrite(byte[] code) {
        ClassReader reader = new ClassReader(code);
        ClassWriter writer = new ClassWriter(reader, ClassWriter.COMPUTE_MAXS);
        InterpreterRewriter rewriter = new InterpreterRewriter(writer);
        reader.accept(rewriter, 0);
        if (!rewriter.recognised) {
            throw new IllegalArgumentException("it is not the interpreter of TornadoVM 1.0.4 to 5.2");
        }
        return writer.toByteArray();
    }

    @Override
    public MethodVisitor visitMethod(int access, String name, String descriptor, String signature, String[] thrown) {
        MethodVisitor next = super.visitMethod(access, name, descriptor, signature, thrown);
        // Executions and warm-ups both go through this one.
        boolean interprets = name.equals("execute") && descriptor.startsWith("(Z)");
        return interprets && (access & Opcodes.ACC_STATIC) == 0 ? new Execute(next) : next;
    }

    @Override
    public void visitEnd() {
        cv.visitField(Opcodes.ACC_PRIVATE | Opcodes.ACC_SYNTHETIC, FAILURE_FIELD, THROWABLE, null, null).visitEnd();
        cv.visitEnd();
    }

    /**
     * Watches from the first look at the bytecodes to their rewinding. What is thrown earlier, such as the refusal of a
     * plan's memory limit, leaves the graph at its start.
     */
    private final class Execute extends MethodVisitor {
        private final Label leavesStart = new Label();
        private final Label backAtStart = new Label();
        private boolean reads;
        private int rewinds;

        Execute(MethodVisitor next) {
            super(Opcodes.ASM9, next);
        }

        @Override
        public void visitCode() {
            mv.visitCode();
            mv.visitVarInsn(Opcodes.ALOAD, 0);
            mv.visitFieldInsn(Opcodes.GETFIELD, INTERPRETER, FAILURE_FIELD, THROWABLE);
            mv.visitMethodInsn(Opcodes.INVOKESTATIC, "tornadonative/guard/Retries", "refuseAfter",
                    "(" + THROWABLE + ")V", false);
        }

        @Override
        public void visitMethodInsn(int opcode, String owner, String name, String descriptor, boolean isInterface) {
            if (owner.equals(BYTECODES) && name.equals("hasRemaining") && !reads) {
                reads = true;
                mv.visitLabel(leavesStart);
            }
            if (owner.equals(BYTECODES) && name.equals("reset") && ++rewinds == 1 && reads) {
                recognised = true;
                mv.visitLabel(backAtStart);
            }
            mv.visitMethodInsn(opcode, owner, name, descriptor, isInterface);
        }

        @Override
        public void visitMaxs(int stack, int locals) {
            // A second rewinding is that of a release which looks after failures itself.
            recognised &= rewinds == 1;
            if (recognised) {
                rememberFailure();
            }
            mv.visitMaxs(stack, locals);
        }

        private void rememberFailure() {
            Label handler = new Label();
            // Declared last, so that the method's own handlers go first.
            mv.visitTryCatchBlock(leavesStart, backAtStart, handler, null);
            mv.visitLabel(handler);
            mv.visitFrame(Opcodes.F_FULL, 1, new Object[] {INTERPRETER}, 1, new Object[] {"java/lang/Throwable"});
            mv.visitInsn(Opcodes.DUP);
            mv.visitVarInsn(Opcodes.ALOAD, 0);
            mv.visitInsn(Opcodes.SWAP);
            mv.visitFieldInsn(Opcodes.PUTFIELD, INTERPRETER, FAILURE_FIELD, THROWABLE);
            mv.visitInsn(Opcodes.ATHROW);
        }
    }
}
