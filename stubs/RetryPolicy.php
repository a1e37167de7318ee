<?php

declare(strict_types=1);

namespace Cassandra;

/** Chooses when a failed request is sent again. Only the driver's own classes are accepted. */
interface RetryPolicy {}
