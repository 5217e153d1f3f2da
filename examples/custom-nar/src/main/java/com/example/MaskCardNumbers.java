package com.example;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.processor.AbstractProcessor;
import org.apache.nifi.processor.ProcessContext;
import org.apache.nifi.processor.ProcessSession;
import org.apache.nifi.processor.Relationship;
import org.apache.nifi.processor.util.StandardValidators;

/** Hides all but the last digits of each number that has 16 of them. */
public class MaskCardNumbers extends AbstractProcessor {
    private static final Pattern CARD = Pattern.compile("\\b\\d{16}\\b");

    private static final PropertyDescriptor VISIBLE_DIGITS = new PropertyDescriptor.Builder()
            .name("Visible Digits")
            .required(true)
            .addValidator(StandardValidators.createLongValidator(0, 4, true))
            .build();

    private static final Relationship SUCCESS = new Relationship.Builder().name("success").build();

    @Override
    protected List<PropertyDescriptor> getSupportedPropertyDescriptors() {
        return List.of(VISIBLE_DIGITS);
    }

    @Override
    public Set<Relationship> getRelationships() {
        return Set.of(SUCCESS);
    }

    @Override
    public void onTrigger(ProcessContext context, ProcessSession session) {
        FlowFile flowFile = session.get();
        if (flowFile == null) {
            return;
        }
        int hidden = 16 - context.getProperty(VISIBLE_DIGITS).asInteger();
        flowFile = session.write(flowFile, (in, out) -> {
            // Latin-1 gives every other byte back as it came.
            String text = new String(in.readAllBytes(), ISO_8859_1);
            String masked = CARD.matcher(text).replaceAll(card -> "*".repeat(hidden) + card.group().substring(hidden));
            out.write(masked.getBytes(ISO_8859_1));
        });
        session.transfer(flowFile, SUCCESS);
    }
}
