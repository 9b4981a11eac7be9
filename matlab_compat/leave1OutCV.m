function accuracy = leave1OutCV(A, y, param1, param2, opts, method_name)
% leave1OutCV  Leave-one-out cross-validation of a solver: kFoldCV with one fold per sample.
%
% accuracy = leave1OutCV(A, y, param1, param2, opts, method_name)
%
% Args:
%     A, y, param1, param2, opts, method_name: as in kFoldCV.
%
% Returns:
%     accuracy: as in kFoldCV.

% Generated from the Python function by: python -m slep.bridge.generate
if nargin < 6
    too_few('leave1OutCV', 'A, y, param1, param2, opts, method_name');
end
accuracy = transport({'direct', 'leave1OutCV', nargout, host_state(), A, y, param1, param2, opts, method_name});
end
