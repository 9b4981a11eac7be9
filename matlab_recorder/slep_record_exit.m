function slep_record_exit()
% Part of slep_record: end a recording that slep_record('off') did not end, if there is one.

session = current();
if ~isempty(session)
    end_recording(session, false);
end
end
