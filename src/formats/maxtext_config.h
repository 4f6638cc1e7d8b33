/* The settings that all MaxText programs print as they start. */
#ifndef BENCHLOG_MAXTEXT_CONFIG_H
#define BENCHLOG_MAXTEXT_CONFIG_H

#include "parse/parser.h"

/* Of several hundred, those that make it another experiment and not another attempt at one. */
#define MAXTEXT_SETTING \
	"Config param (model_name|per_device_batch_size|global_batch_size_to_train_on|" \
	"max_target_length|max_prefill_predict_length|quantization): (\\S++)"

extern void SetMaxTextSetting(Parser *parser, const Match *match, int model_column,
							  int config_column, void (*finish_runs)(Parser *parser));

#endif
