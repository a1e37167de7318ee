<?php

declare(strict_types=1);

namespace Cassandra;

/** Implemented by every exception of the driver. Only this stub extends `Throwable`, for analysers to know that. */
interface Exception extends \Throwable {}
